package io.github.rankcache.counter.internal.write;

import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.metrics.CounterMetrics;
import io.github.rankcache.counter.internal.metrics.CounterMetrics.Write;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * The sizes of this node's latest unsynced writes. A Redis that has gone back in time does not know what it has lost,
 * so only the writers can tell.
 */
public final class WriteHistory {
    private static final int MAX_WRITES = 1024;

    private final List<Deque<Write>> shards = Stream.<Deque<Write>>generate(ArrayDeque::new)
            .limit(CounterKeys.SHARDS)
            .toList();
    private final CounterMetrics metrics;
    private final Runnable onLoss;

    public WriteHistory(CounterMetrics metrics, Runnable onLoss) {
        this.metrics = metrics;
        this.onLoss = onLoss;
    }

    /**
     * Notes a write that Redis has acknowledged.
     *
     * @param previous the sequence number of the same writer's last batch that Redis had
     * @param since the time before which all of the shard's writes have been synced
     */
    void add(Write write, long previous, long since) {
        Deque<Write> writes = shards.get(write.shard());
        boolean lost = false;
        synchronized (writes) {
            while (!writes.isEmpty()
                    && writes.getLast().writer().equals(write.writer())
                    && writes.getLast().sequence() > previous) {
                lost = metrics.forgotten.add(writes.removeLast());
            }
            while (!writes.isEmpty()
                    && (writes.size() >= MAX_WRITES || writes.getFirst().time() < since)) {
                writes.removeFirst();
            }
            writes.add(write);
        }
        if (lost) {
            onLoss.run();
        }
    }
}
