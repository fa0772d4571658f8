package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Part;
import io.github.rankcache.internal.Reading;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A counter, as the person on call sees it. */
final class CounterPart implements Part {
    /** Views are late once they have missed this many syncs. */
    private static final int MISSED_SYNCS = 3;

    private final Setup setup;
    private final Figures figures;
    private final Writers writers;
    private final @Nullable Sync sync;

    CounterPart(Setup setup, Writers writers, @Nullable Sync sync) {
        this.setup = setup;
        this.figures = setup.figures();
        this.writers = writers;
        this.sync = sync;
    }

    @Override
    public Kind kind() {
        return Kind.COUNTER;
    }

    @Override
    public String name() {
        return setup.name();
    }

    @Override
    public List<Reading> readings() {
        return List.of(
                Reading.gauge("views.buffered", "Entries in memory that Redis has not acknowledged", writers::size),
                dropped("buffer-full", figures.bufferFull),
                dropped("no-row", figures.noRow),
                dropped("in-doubt", figures.inDoubt),
                Reading.counter("views.synced", "Views that this node added to the store", figures.synced::sum),
                Reading.counter(
                        "views.points.dropped", "Views whose points did not reach a board", figures.pointsDropped::sum),
                Reading.gauge("views.unsynced", "Views left in Redis at the last sync", () -> figures.backlog.views()),
                Reading.seconds(
                        "views.unsynced.age",
                        "How long the oldest of those views has waited",
                        () -> figures.backlog.age().toMillis() / 1000.0));
    }

    private static Reading dropped(String reason, LongAdder views) {
        return Reading.counter("views.dropped", "Views that were dropped", views::sum)
                .tagged("reason", reason);
    }

    @Override
    public Map<String, Activity> activities() {
        return sync == null
                ? Map.of("flush", figures.flushes)
                : Map.of("flush", figures.flushes, "sync", figures.syncs);
    }

    @Override
    public Map<String, Object> describe() {
        Map<String, Object> description = new LinkedHashMap<>();
        List<Shards.Status> shards = sync != null
                ? sync.look()
                : new Shards(setup.node().redis()).status(setup.keys().shards());
        description.put(
                "size", shards.stream().mapToLong(Shards.Status::unsynced).sum());
        description.put("buffered", writers.size());
        if (sync != null) {
            description.put("unsyncedSeconds", figures.backlog.age().toSeconds());
        }
        return description;
    }

    @Override
    public Optional<String> behind() {
        Optional<String> failure = figures.syncs.currentFailure().map(last -> "its sync fails: " + last.message());
        if (failure.isPresent()) {
            return failure;
        }
        Figures.Backlog backlog = figures.backlog;
        Duration allowed = setup.definition()
                .syncInterval()
                .multipliedBy(MISSED_SYNCS)
                .plus(setup.node().settings().leaseTime());
        if (backlog.age().compareTo(allowed) > 0) {
            return Optional.of(backlog.views() + " views wait for a sync, the oldest for "
                    + backlog.age().toSeconds() + " s");
        }
        return writers.size() == 0
                ? Optional.empty()
                : figures.flushes.currentFailure().map(last -> "its views cannot be sent: " + last.message());
    }
}
