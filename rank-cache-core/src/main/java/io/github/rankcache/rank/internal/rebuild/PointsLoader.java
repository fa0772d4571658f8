package io.github.rankcache.rank.internal.rebuild;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.write.AddPoints;
import io.github.rankcache.rank.internal.write.BoardWrite;
import io.github.rankcache.rank.internal.write.KeptBuckets;
import io.github.rankcache.rank.internal.write.Points;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Merges points and writes them into the generation being built, in bounded memory, with one batch in flight while the
 * next is read.
 */
final class PointsLoader {
    private static final long MERGED_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 64, 4 << 20);
    private static final int MAP_ENTRY_BYTES = 48;

    private final StopToken stop;
    private final AddPoints addPoints;
    private final Generation generation;
    private final boolean toAllTime;

    private final KeptBuckets kept;
    private final String writer = UUID.randomUUID().toString();
    private final Map<Points, Points> merged = new HashMap<>();
    private CompletableFuture<?> inFlight = CompletableFuture.completedFuture(null);
    private long bytes;
    private long sequence;

    PointsLoader(StopToken stop, AddPoints addPoints, Generation generation, long now, boolean toAllTime) {
        this.stop = stop;
        this.addPoints = addPoints;
        this.generation = generation;
        this.toAllTime = toAllTime;

        this.kept = new KeptBuckets(generation, now);
    }

    /** Returns false if the scope, the id or the points are not valid. */
    boolean add(@Nullable String scope, String id, double value, Instant at) {
        Points points;
        try {
            String target = scope == null || scope.isEmpty() ? BoardKeys.ROOT : Ids.text(scope);
            long millis = Points.millis(at);
            points = new Points(target, Ids.text(id), kept.timeGroup(millis / 1000), millis, value, null);
        } catch (IllegalArgumentException e) {
            return false;
        }
        Points earlier = merged.putIfAbsent(points, points);
        if (earlier != null) {
            earlier.absorb(points);
            return true;
        }
        bytes += MAP_ENTRY_BYTES + points.bytes();
        if (bytes >= MERGED_BYTES) {
            sendMerged();
        }
        return true;
    }

    /** Returns once Redis has everything. */
    void finish() {
        sendMerged();
        Futures.join(inFlight);
    }

    private void sendMerged() {
        Iterator<Points> sorted = merged.keySet().stream()
                .sorted(Comparator.<Points, String>comparing(points -> points.scope)
                        .thenComparingLong(points -> points.second))
                .iterator();
        while (sorted.hasNext()) {
            Predicate<BoardWrite> budget = addPoints.newBudget(List.of(generation));
            List<Points> entries = new ArrayList<>();
            do {
                entries.add(sorted.next());
            } while (budget.test(entries.get(entries.size() - 1)) && sorted.hasNext());
            Futures.join(inFlight);
            stop.checkpoint();
            inFlight = addPoints.load(generation, new Batch<>(writer, ++sequence, entries), toAllTime);
        }
        merged.clear();
        bytes = 0;
    }
}
