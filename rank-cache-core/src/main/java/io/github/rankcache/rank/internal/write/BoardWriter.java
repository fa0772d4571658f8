package io.github.rankcache.rank.internal.write;

import cn.hutool.core.collection.CollUtil;
import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.WriteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Takes a board's writes from callers, and buffers them, after the commit if the caller is in a transaction. */
public final class BoardWriter {

    private static final int SCOPES_AT_ONCE = 500;

    private final String board;
    private final WriteBuffer buffer;
    private final BatchWriter<BoardWrite> writer;
    private final @Nullable AtomicLong calls;
    private final LongAdder dropped = new LongAdder();
    private volatile long lastAddedSecond = -1;
    private volatile Deadline addedLately = Deadline.after(Duration.ZERO);

    /** {@code ordersCalls} is for a board itself that keeps the latest of the calls on its scopes. */
    public BoardWriter(String board, boolean ordersCalls, WriteBuffer buffer, BoardSink sink) {
        this.calls = ordersCalls ? new AtomicLong() : null;
        this.board = board;
        this.buffer = buffer;
        this.writer = buffer.writer("Writing to board " + board, sink);
    }

    public void add(Points points) {
        if (calls != null) {
            points.call = calls.incrementAndGet();
        }
        if (points.second != lastAddedSecond) {
            lastAddedSecond = points.second;
            addedLately = Deadline.after(Duration.ofMinutes(10));
        }
        if (HostTransaction.isActive()) {
            afterCommit(() -> writer.force(points));
        } else if (!writer.add(points)) {
            throw full();
        }
    }

    /** Takes an id out of a scope, or everything if it is null. */
    public void erase(String scope, @Nullable String id) {
        afterCommit(() -> writer.forceInOrder(new BoardWrite.Erasure(scope, id, false)));
    }

    /** Takes an id's points from views out of these scopes, and waits for that. It is for a job. */
    public void eraseViews(Collection<String> scopes, String id) {
        for (List<String> some : CollUtil.split(scopes, SCOPES_AT_ONCE)) {
            some.forEach(scope -> writer.append(new BoardWrite.Erasure(scope, id, true)));
            Futures.join(writer.sendNow());
        }
    }

    public void setHidden(String id, boolean hidden) {
        afterCommit(() -> writer.forceInOrder(
                hidden
                        ? new BoardWrite.Visibility(id, List.of(Mark.SHOWN, Mark.NO_ROW), Mark.HIDE)
                        : new BoardWrite.Visibility(id, List.of(Mark.values()), Mark.SHOWN)));
    }

    /**
     * Brings back an id that was left out for want of a row. The next read leaves it out again if it still has none.
     */
    public void rowChanged(String id) {
        HostTransaction.afterCommit(() -> writer.offer(BoardWrite.Visibility.hasRow(id)));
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

    /** Also reports writes that were lost. */
    public CompletableFuture<Void> flush() {
        return writer.flush();
    }

    public CompletableFuture<Void> sendNow() {
        return writer.sendNow();
    }

    /** Gives up points from views if Redis will never accept them, so that they do not hold up their sync. */
    public CompletableFuture<?> giveUpIfRejected(CompletableFuture<?> sent, int entries) {
        return sent.thenRun(() -> {}).exceptionallyCompose(failure -> {
            if (!Redis.isFinal(failure)) {
                return CompletableFuture.failedFuture(failure);
            }
            writer.lost(entries, Futures.unwrap(failure));
            return CompletableFuture.completedFuture(null);
        });
    }

    /** Waits until a read sees this node's writes. If Redis refuses them, as when it is full, the read goes ahead. */
    public void awaitSent(Deadline deadline) {
        try {
            deadline.await(writer.sendNow());
        } catch (RankCacheException e) {
            if (!Redis.isRefusal(e)) {
                throw e;
            }
        }
    }

    /** Tells whether {@code add} was called in the last minutes. */
    public boolean hasAddedLately() {
        return !addedLately.hasPassed();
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
