package io.github.rankcache.rank.internal.write;

import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.WriteBuffer;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Takes a board's writes from callers, and buffers them, after the commit if the caller is in a transaction. */
public final class BoardWriter {
    private final String board;
    private final WriteBuffer buffer;
    private final BatchWriter<BoardWrite> writer;
    private final MergePeriods periods;
    private final LongAdder dropped = new LongAdder();

    public BoardWriter(String board, WriteBuffer buffer, BoardSink sink, MergePeriods periods) {
        this.periods = periods;
        this.board = board;
        this.buffer = buffer;
        this.writer = buffer.writer("Writing to board " + board, sink);
    }

    /** Adds points, which are {@code backdated} if they are for a second that a rebuild may already have passed. */
    public void add(String scope, Object id, long millis, double points, boolean backdated) {
        Points write = new Points(scope, Ids.text(id), millis / 1000, millis, points, null);
        if (HostTransaction.isActive()) {
            afterCommit(() -> writer.force(madeNow(write, true)));
        } else if (!writer.add(madeNow(write, backdated))) {
            throw full();
        }
    }

    private Points madeNow(Points write, boolean backdated) {
        long now = System.nanoTime();
        return write.madeAt(now, backdated ? periods.current(now) : 0);
    }

    /**
     * Adds points that a counter's views earned, without waiting for room or a commit. Returns false if the buffer is
     * full.
     */
    public boolean offer(
            String counter, String scope, String id, Instant at, double points, long waitedNanos, boolean hasHistory) {
        long millis = Points.millis(at);
        Points write = new Points(scope, id, millis / 1000, millis, points, counter);
        long due = System.nanoTime() - waitedNanos;
        long period = waitedNanos == 0 ? periods.current(due) : MergePeriods.millisecond(due);
        boolean taken = writer.offer(write.madeAt(due, hasHistory ? period : 0));
        if (!taken) {
            dropped.increment();
        }
        return taken;
    }

    /** Takes an id out of a scope, or everything if it is null. */
    public void erase(String scope, @Nullable String id) {
        afterCommit(() -> writer.forceInOrder(new BoardWrite.Erasure(scope, id, System.nanoTime())));
    }

    public void setHidden(String id, boolean hidden) {
        afterCommit(() -> writer.forceInOrder(new BoardWrite.Visibility(id, hidden)));
    }

    private void afterCommit(Runnable write) {
        if (!writer.awaitRoom() && !HostTransaction.hasEnded()) {
            throw full();
        }
        HostTransaction.afterCommit(write);
    }

    private BufferFullException full() {
        dropped.increment();
        return buffer.full("Board " + board + " cannot take the write");
    }

    public CompletableFuture<Void> flush() {
        return writer.flush();
    }

    /** Waits until a read sees this node's writes. If Redis refuses them, as when it is full, the read goes ahead. */
    public void awaitSent(Deadline deadline) {
        try {
            deadline.await(writer.flush());
        } catch (RankCacheException e) {
            if (!Redis.isRefusal(e)) {
                throw e;
            }
        }
    }

    public long buffered() {
        return writer.size();
    }

    public long dropped() {
        return dropped.sum();
    }

    public Activity flushes() {
        return writer.flushes();
    }
}
