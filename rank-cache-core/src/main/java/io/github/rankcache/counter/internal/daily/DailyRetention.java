package io.github.rankcache.counter.internal.daily;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.internal.job.ExclusiveJob;
import io.github.rankcache.internal.job.JobRun;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.job.StateWatcher;
import io.github.rankcache.internal.monitor.Activity;
import java.time.Duration;
import java.time.LocalDate;
import java.util.function.Supplier;

/** Deletes the days that are older than {@code daily-retention}: at start-up, and when a new day begins. */
public final class DailyRetention {

    private static final Duration INTERVAL = Duration.ofHours(1);
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(1);

    private final DailyTable table;
    private final long days;
    private final Supplier<LocalDate> today;
    private final Runnable requireRightDate;
    private final ExclusiveJob job;
    private volatile LocalDate lastSeen = LocalDate.MIN;

    public DailyRetention(
            CounterDefinition definition,
            CounterKeys keys,
            DailyTable table,
            Supplier<LocalDate> today,
            Jobs jobs,
            Activity activity) {
        this.table = table;
        this.days = requireNonNull(definition.dailyRetention()).toDays();
        this.today = today;
        this.requireRightDate = () -> jobs.clocks().requireAgreementWith(requireNonNull(definition.dataSource()));
        this.job = jobs.exclusive(
                "Deleting old days of counter " + definition.name(),
                keys.syncLease() + ":retention",
                activity,
                this::deleteOldDays);
    }

    public void start(StateWatcher watcher) {
        var unused = job.start(INTERVAL, LONGEST_BACKOFF);
        watcher.everySecond(() -> {
            if (!lastSeen.equals(today.get())) {
                job.wake();
            }
        });
    }

    private boolean deleteOldDays(JobRun run) {
        lastSeen = today.get();
        LocalDate firstKept = lastSeen.minusDays(days);
        if (table.oldestDay().filter(firstKept::isAfter).isEmpty() || !run.tryLease()) {
            return false;
        }
        requireRightDate.run();
        while (table.deleteBefore(firstKept, run)) {
            run.checkpoint();
        }
        return true;
    }
}
