package io.github.rankcache.internal.write;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes writes, merges equal ones, and sends them in order, one batch at a time. A batch that fails is sent again,
 * under the same sequence number, by the next flush or tick of the timer. One that Redis will never accept is given up,
 * and the next {@link #flush} says so.
 *
 * <p>There is no sender thread: whoever finds the writer idle sends, and each reply sends the next batch, so callers
 * who wait at the same time share a round trip.
 */
public final class BatchWriter<E> {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Sink<E> sink;
    private final Shared shared;
    private final BufferQuota quota;
    private final FlushStatus status;

    /** Whether the last batch failed for another reason than an outage, so that its retry will probably fail too. */
    private volatile boolean refused;

    // Guarded by this.
    private final Outbox<E> outbox;
    private @Nullable Batch<E> inFlight;
    private @Nullable Throwable lastLoss;
    private long losses;
    private long reportedLosses;

    /**
     * What all writers of a node share.
     *
     * @param sendAll has every writer send what it holds
     */
    record Shared(BufferQuota quota, Redis redis, Timer timer, Runnable sendAll) {}

    /**
     * A flush that has begun.
     *
     * @param lastBatch the batch that completes it, if that is on its way already
     */
    public record Flush(
            CompletableFuture<Void> done, @Nullable Batch<?> lastBatch) {}

    BatchWriter(Sink<E> sink, Shared shared, FlushStatus status) {
        this.sink = sink;
        this.shared = shared;
        this.quota = shared.quota();
        this.status = status;
        this.outbox = new Outbox<>(sink);
    }

    /** Buffers an entry, or returns false if the buffer is full. Never waits for room. */
    public boolean offer(E entry) {
        return mergeOrKeep(entry, false);
    }

    /** Buffers an entry, or returns false if the buffer stays full for the timeout. */
    public boolean add(E entry) {
        return offer(entry) || retryAsRoomIsFreed(() -> offer(entry));
    }

    /**
     * Buffers a write whose transaction has committed, even if the buffer is full. Returns false, and counts the write
     * as lost, only if such writes have filled the buffer's memory twice over.
     */
    public boolean force(E entry) {
        return mergeOrKeep(entry, true) || retryOrLose(() -> mergeOrKeep(entry, true));
    }

    /** Like {@link #force}, for an entry that is never merged and keeps its place among the others. */
    public boolean forceInOrder(E entry) {
        boolean fits = quota.admitsCommitted() || retryOrLose(quota::admitsCommitted);
        if (fits) {
            synchronized (this) {
                quota.checkOpen();
                append(entry);
            }
        }
        return fits;
    }

    /**
     * Buffers an entry that is never merged, after all earlier ones and before all later ones, however full the buffer
     * is. The caller must see to it that these cannot pile up.
     */
    public synchronized void append(E entry) {
        outbox.append(entry);
        quota.take(sink.priority(entry), sink.bytes(entry));
    }

    /**
     * Waits until there is room for a write, and returns false if the buffer stays full for the timeout or is closed.
     */
    public boolean awaitRoom() {
        return !quota.isClosed()
                && (quota.admits(Priority.WRITE) || retryAsRoomIsFreed(() -> quota.admits(Priority.WRITE)));
    }

    /**
     * Sends everything buffered so far. The result fails as soon as a batch does, whose entries stay buffered. It also
     * fails if writes were given up, and no earlier call has reported that.
     */
    public CompletableFuture<Void> flush() {
        long reported;
        synchronized (this) {
            reported = reportedLosses;
        }
        return sendNow().thenRun(() -> reportLossesAfter(reported));
    }

    private synchronized void reportLossesAfter(long reported) {
        if (losses > reported) {
            reportedLosses = losses;
            throw new RankCacheException(
                    "Writes were lost. " + requireNonNull(lastLoss).getMessage(), lastLoss);
        }
    }

    /** Like {@link #flush()}, for work that only has to come after the writes, and so leaves losses to be reported. */
    public CompletableFuture<Void> sendNow() {
        return beginFlush().done();
    }

    /** Like {@link #sendNow()}, for a caller who wants to send a read right behind it. */
    public Flush beginFlush() {
        Flush flush;
        Batch<E> batch;
        synchronized (this) {
            if (outbox.size() == 0) {
                return new Flush(DONE, null);
            }
            try {
                shared.redis().checkPresent();
            } catch (RedisUnavailableException e) {
                // An attempt would fail too, and leave its batch in doubt.
                return new Flush(CompletableFuture.failedFuture(e), null);
            }
            outbox.makeDue();
            batch = takeNext();
            boolean holdsAll = inFlight != null && inFlight.entries().size() == outbox.size();
            flush = new Flush(outbox.whenSent(), holdsAll ? inFlight : null);
        }
        send(batch);
        return flush;
    }

    /** Notes that entries were given up, since Redis will never accept them. */
    public void lost(int entries, Throwable failure) {
        quota.lose(entries);
        status.lost(failure);
        synchronized (this) {
            lastLoss = failure;
            losses++;
        }
    }

    /** Returns the number of entries that Redis has not acknowledged. */
    public synchronized long size() {
        return outbox.size();
    }

    public Activity flushes() {
        return status.flushes();
    }

    boolean isFailing() {
        return size() > 0 && flushes().currentFailure().isPresent();
    }

    /** Returns how long the oldest entry has waited. */
    synchronized Duration oldest() {
        return Duration.ofNanos(outbox.oldestNanos());
    }

    /** Fixes the writer id and number of every unsent entry, so that copies of this process apply it once in all. */
    synchronized void seal() {
        outbox.cutAll();
    }

    synchronized void renewId() {
        outbox.renewWriterId();
    }

    private synchronized boolean mergeOrKeep(E entry, boolean committed) {
        // Under the lock, so that the last flush sees every entry that was taken.
        quota.checkOpen();
        Priority priority = sink.priority(entry);
        E earlier = outbox.find(entry);
        if (earlier != null && quota.admitsMerge(priority)) {
            int before = sink.bytes(earlier);
            sink.merge(earlier, entry);
            quota.grow(priority, sink.bytes(earlier) - before);
            return true;
        }
        if (earlier == null && (committed ? quota.admitsCommitted() : quota.admits(priority))) {
            outbox.add(entry);
            quota.take(priority, sink.bytes(entry));
            return true;
        }
        return false;
    }

    /** Waiting would only hold up the caller while Redis is away or refuses this writer's batches. */
    private boolean retryAsRoomIsFreed(BooleanSupplier attempt) {
        BooleanSupplier send = () -> {
            boolean worthWaiting = !shared.redis().isAway() && !refused;
            if (worthWaiting) {
                shared.sendAll().run();
            }
            return worthWaiting;
        };
        return quota.await(attempt, send, shared.redis().deadline());
    }

    private boolean retryOrLose(BooleanSupplier attempt) {
        boolean taken = retryAsRoomIsFreed(attempt);
        if (!taken) {
            quota.lose(1);
        }
        return taken;
    }

    private synchronized @Nullable Batch<E> takeNext() {
        if (inFlight != null) {
            return null;
        }
        inFlight = outbox.next();
        return inFlight;
    }

    private void send(@Nullable Batch<E> batch) {
        if (batch == null) {
            return;
        }
        long began = System.nanoTime();
        CompletableFuture<?> reply = DONE.thenCompose(now -> sink.send(batch));
        Runnable handle =
                () -> Futures.whenDone(reply, result -> applied(batch, began), failure -> failed(batch, failure));
        if (reply.isDone()) {
            // Going on here could keep a caller sending for others, on an ever deeper stack.
            shared.timer().after(Duration.ZERO, handle);
        } else {
            handle.run();
        }
    }

    private void applied(Batch<E> batch, long began) {
        status.succeeded(this, began);
        moveOn(batch);
    }

    private void moveOn(Batch<E> batch) {
        refused = false;
        List<CompletableFuture<Void>> served;
        synchronized (this) {
            inFlight = null;
            served = outbox.acknowledge();
            quota.free(batch.entries(), sink);
        }
        // Redis works on the next batch while these callers are woken.
        send(takeNext());
        served.forEach(flush -> flush.complete(null));
    }

    private void failed(Batch<E> batch, Throwable failure) {
        if (Redis.isFinal(failure)) {
            lost(batch.entries().size(), failure);
            moveOn(batch);
            return;
        }
        refused = !Redis.isOutage(failure);
        status.failed(this, failure);
        List<CompletableFuture<Void>> waiting;
        synchronized (this) {
            inFlight = null;
            waiting = outbox.fail();
        }
        waiting.forEach(flush -> flush.completeExceptionally(failure));
    }
}
