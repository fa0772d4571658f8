package io.github.rankcache.counter.internal;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.follow.QueryCheck;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.metrics.CounterMetrics;
import io.github.rankcache.counter.internal.write.CounterWriter;
import io.github.rankcache.internal.follow.Pacer;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.Metric;
import io.github.rankcache.internal.monitor.Monitored;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A counter's meters, health and entry in the Actuator endpoint. */
final class CounterMonitor implements Monitored {
    /** Views are late once they have missed this many syncs. */
    private static final int MISSED_SYNCS = 3;

    private final CounterDefinition definition;
    private final Duration leaseTime;
    private final CounterMetrics metrics;
    private final CounterWriter writer;
    private final @Nullable QueryCheck check;
    private final Supplier<List<Shards.Status>> shards;

    CounterMonitor(
            CounterDefinition definition,
            Duration leaseTime,
            CounterMetrics metrics,
            CounterWriter writer,
            @Nullable QueryCheck check,
            Supplier<List<Shards.Status>> shards) {
        this.definition = definition;
        this.leaseTime = leaseTime;
        this.metrics = metrics;
        this.writer = writer;
        this.check = check;
        this.shards = shards;
    }

    @Override
    public Kind kind() {
        return Kind.COUNTER;
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public List<Metric> metrics() {
        List<Metric> own = List.of(
                Metric.gauge("views.buffered", "Entries in memory that Redis has not acknowledged", writer::size),
                dropped("buffer-full", metrics.bufferFull),
                dropped("no-row", metrics.noRow),
                dropped("in-doubt", metrics.inDoubt),
                Metric.counter("views.synced", "Views that this node added to the store", metrics.synced::sum),
                Metric.counter("views.reads.failed", "Reads of stored totals that failed", metrics.failedReads::sum),
                Metric.gauge(
                        "views.rows.held",
                        "Rows that were locked or refused their update at the last sync",
                        () -> metrics.heldRows),
                Metric.gauge("views.unsynced", "Views left in Redis at the last sync", () -> metrics.backlog.views()),
                Metric.seconds(
                        "views.unsynced.age",
                        "How long the oldest of those views has waited",
                        () -> metrics.backlog.age().toMillis() / 1000.0));
        return Stream.concat(own.stream(), Pacer.metrics("views", paces()).stream())
                .toList();
    }

    private List<Pacer.Pace> paces() {
        return check == null ? List.of() : List.of(check.pace());
    }

    private static Metric dropped(String reason, LongAdder views) {
        return Metric.counter("views.dropped", "Views that were dropped", views::sum)
                .tagged("reason", reason);
    }

    @Override
    public Map<String, Activity> activities() {
        if (check != null) {
            return Map.of("flush", metrics.flushes, "sync", metrics.syncs, "check", check.checks());
        }
        return !definition.hasStore()
                ? Map.of("flush", metrics.flushes)
                : Map.of("flush", metrics.flushes, "sync", metrics.syncs);
    }

    @Override
    public Map<String, Object> describe() {
        Map<String, Object> description = new LinkedHashMap<>();

        description.put(
                "size", shards.get().stream().mapToLong(Shards.Status::unsynced).sum());
        description.put("buffered", writer.size());
        if (definition.hasStore()) {
            description.put("unsyncedSeconds", metrics.backlog.age().toSeconds());
        }
        description.putAll(Pacer.describe(paces()));
        return description;
    }

    @Override
    public Optional<String> behind() {
        Optional<String> failure = metrics.syncs.currentFailure().map(last -> "its sync fails: " + last.message());
        if (failure.isPresent()) {
            return failure;
        }
        String refused = metrics.refusedRows;
        if (refused != null) {
            return Optional.of(refused);
        }
        CounterMetrics.Failure read = metrics.readFailure;
        if (read != null && !read.stale().hasPassed()) {
            return Optional.of("its totals cannot be read: " + read.reason());
        }
        CounterMetrics.Backlog backlog = metrics.backlog;
        Duration allowed = definition.syncInterval().multipliedBy(MISSED_SYNCS).plus(leaseTime);
        if (definition.hasStore() && backlog.age().compareTo(allowed) > 0) {
            return Optional.of(backlog.views() + " views wait for a sync, the oldest for "
                    + backlog.age().toSeconds() + " s");
        }
        Optional<String> unchecked = check == null
                ? Optional.empty()
                : check.pace().behind().or(() -> check.checks().currentFailure().map(Activity.Failure::message));
        if (unchecked.isPresent()) {
            return unchecked.map(why -> "its query is not followed: " + why);
        }
        return metrics.flushes
                .currentFailure()
                .filter(last -> writer.size() > 0)
                .map(last -> "its views cannot be sent: " + last.message())
                .or(() -> metrics.trims
                        .currentFailure()
                        .map(last -> "its old days cannot be deleted: " + last.message()));
    }
}
