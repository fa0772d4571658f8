package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.rank.RankEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a source's events into the generation being built, in constant memory, with one batch in flight while the next
 * is read.
 */
final class Loader implements Consumer<@Nullable RankEvent> {
    /** Events merged before any is sent. */
    private static final int MERGED_AT_ONCE = 20_000;

    private final Node node;
    private final Layouts layouts;
    private final AddPoints addPoints;
    private final Generation generation;
    private final Span period;
    private final Runnable checkStillOurs;
    private final Timeline timeline;
    private final String writer = UUID.randomUUID().toString();
    private final Map<Write.Points, Write.Points> merged = new HashMap<>();
    private CompletableFuture<?> inFlight = CompletableFuture.completedFuture(null);
    private long sequence;
    private long loaded;
    private long skipped;

    Loader(Node node, Layouts layouts, BoardKeys keys, Generation generation, Span period, Runnable checkStillOurs) {
        this.node = node;
        this.layouts = layouts;
        this.addPoints = new AddPoints(layouts, keys);
        this.generation = generation;
        this.period = period;
        this.checkStillOurs = checkStillOurs;
        this.timeline = new Timeline(generation, now());
    }

    @Override
    public void accept(@Nullable RankEvent event) {
        // A query need not use :since and :until, so the period is checked here too.
        if (event != null
                && event.at() != null
                && !period.contains(Math.max(event.at().getEpochSecond(), 0))) {
            return;
        }
        Write.Points points = event == null ? null : pointsOf(event);
        if (points == null) {
            skipped++;
            return;
        }
        loaded++;
        Write.Points earlier = merged.putIfAbsent(points, points);
        if (earlier != null) {
            earlier.absorb(points);
        } else if (merged.size() >= MERGED_AT_ONCE) {
            sendMerged();
        }
    }

    private Write.@Nullable Points pointsOf(RankEvent event) {
        try {
            String scope = event.scope() == null || event.scope().isEmpty() ? BoardKeys.ROOT : Ids.text(event.scope());
            return event.at() == null
                    ? null
                    : new Write.Points(
                            scope,
                            Ids.text(event.id()),
                            timeline.run(event.at().getEpochSecond()),
                            Write.Points.checked(event.points()),
                            false);
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    /** Returns once Redis has every event. */
    void finish() {
        sendMerged();
        Futures.join(inFlight);
    }

    long loaded() {
        return loaded;
    }

    long skipped() {
        return skipped;
    }

    private void sendMerged() {
        Iterator<Write.Points> sorted = merged.keySet().stream()
                .sorted(Comparator.<Write.Points, String>comparing(points -> points.scope)
                        .thenComparingLong(points -> points.second))
                .iterator();
        while (sorted.hasNext()) {
            PointsBudget budget = new PointsBudget(List.of(generation), now());
            List<Write.Points> entries = new ArrayList<>();
            do {
                entries.add(sorted.next());
            } while (budget.test(entries.get(entries.size() - 1)) && sorted.hasNext());
            send(new Batch<>(writer, ++sequence, entries));
        }
        merged.clear();
    }

    private void send(Batch<Write.Points> batch) {
        Futures.join(inFlight);
        checkStillOurs.run();
        inFlight = layouts.run(snapshot -> node.redis()
                .submit(addPoints.command(
                        snapshot, List.of(Rebuilder.stillNext(snapshot, generation)), batch, true, now())));
    }

    private long now() {
        return node.clock().instant().getEpochSecond();
    }
}
