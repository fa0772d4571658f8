package io.github.rankcache.internal.write;

import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.FailureLog;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.redis.Redis;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes writes for one Redis slot, merges equal ones, and sends them in order, one batch at a time.
 *
 * <p>An entry first sits in the {@link Stripes}, where it can be merged. A tick of the timer, or a caller who waits,
 * moves it to the queue, from which batches are cut. A batch that fails is sent again unchanged, under the same
 * sequence number, until Redis acknowledges it; meanwhile new writes stay where they can merge. There is no sender
 * thread: whoever finds the writer idle sends, and each reply sends the next batch, so callers who wait at the same
 * time share a round trip.
 */
public final class BatchWriter<E> {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /** Up to this length of the queue, callers share a wait although it may take one of them a batch longer. */
    private static final int SHORT_QUEUE = 500;

    private final String id = UUID.randomUUID().toString();
    private final WriteBuffer buffer;
    private final Redis redis;
    private final Sink<E> sink;
    private final Activity flushes;
    private final FailureLog failures;
    private final Stripes<E> stripes;
    private final BooleanSupplier hasRoom;
    private final AtomicLong unacknowledged = new AtomicLong();

    // Guarded by this. Positions count the entries that have ever entered the queue.
    private final Deque<E> queue = new ArrayDeque<>();
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    private long queued;
    private long acknowledged;
    private long sequence;
    private @Nullable Batch<E> current;
    private boolean sending;
    private boolean drainWanted;

    /** All who wait for the queue up to one position. Sharing a future lets those who wake help to wake the rest. */
    private static final class Waiter {
        final CompletableFuture<Void> done = new CompletableFuture<>();
        /** The latest batch when the first of them came. */
        final long since;

        long position;

        Waiter(long since) {
            this.since = since;
        }
    }

    BatchWriter(WriteBuffer buffer, Redis redis, Sink<E> sink, Activity flushes, FailureLog failures) {
        this.buffer = buffer;
        this.redis = redis;
        this.sink = sink;
        this.flushes = flushes;
        this.failures = failures;
        this.stripes = new Stripes<>(sink, this::counted);
        this.hasRoom = () -> !buffer.isFull();
    }

    private void counted() {
        unacknowledged.incrementAndGet();
        buffer.take();
    }

    /** Buffers an entry, or returns false if the buffer is full. Never blocks. */
    public boolean offer(E entry) {
        return stripes.add(entry, hasRoom);
    }

    /** Buffers an entry, or returns false if the buffer stays full for the timeout. */
    public boolean add(E entry) {
        if (offer(entry)) {
            return true;
        }
        Deadline deadline = redis.deadline();
        while (buffer.awaitRoom(deadline)) {
            if (offer(entry)) {
                return true;
            }
        }
        return false;
    }

    /** Buffers an entry even if the buffer is full: after a commit, when it can no longer be refused. */
    public void force(E entry) {
        stripes.add(entry, () -> true);
    }

    /**
     * Buffers an entry that is never merged, after all earlier ones and before all later ones, even if the buffer is
     * full. Follow it with {@link #flush()} for a read that rides with the writes.
     */
    public synchronized void append(E entry) {
        drain();
        counted();
        queue.add(entry);
        queued++;
    }

    /** Sends everything buffered so far. The result fails as soon as a batch does; the entries stay buffered. */
    public CompletableFuture<Void> flush() {
        if (unacknowledged.get() == 0) {
            return DONE;
        }
        return Futures.attempt(() -> {
            redis.checkPresent();
            CompletableFuture<Void> done = waitForQueue();
            sendIfIdle();
            return done;
        });
    }

    /** Returns the number of entries that Redis has not acknowledged. */
    public long size() {
        return unacknowledged.get();
    }

    public Activity flushes() {
        return flushes;
    }

    /** Sends what is buffered, once the queue ahead of it has gone. */
    void sendSoon() {
        if (unacknowledged.get() > 0 && !redis.isAway()) {
            synchronized (this) {
                drainWanted = true;
            }
            sendIfIdle();
        }
    }

    private void drain() {
        drainWanted = false;
        queued += stripes.drainTo(queue);
    }

    private synchronized CompletableFuture<Void> waitForQueue() {
        drain();
        if (acknowledged == queued) {
            return DONE;
        }
        Waiter last = waiters.peekLast();
        if (last == null || (last.position != queued && (last.since != sequence || queue.size() > SHORT_QUEUE))) {
            last = new Waiter(sequence);
            waiters.add(last);
        }
        last.position = queued;
        return last.done;
    }

    private void sendIfIdle() {
        for (Batch<E> next = claimBatch(); next != null; next = claimBatch()) {
            Batch<E> batch = next;
            long began = System.nanoTime();
            CompletableFuture<?> sent = Futures.attempt(() -> sink.send(batch));
            // A batch that ends at once goes round this loop, which keeps the stack flat.
            boolean ended = sent.isDone();
            Futures.whenDone(
                    sent,
                    reply -> {
                        List<Waiter> served = acknowledge(batch, began);
                        // Redis works on the next batch while these callers are woken.
                        if (!ended) {
                            sendIfIdle();
                        }
                        served.forEach(waiter -> waiter.done.complete(null));
                    },
                    this::fail);
            if (!ended || sent.isCompletedExceptionally()) {
                return;
            }
        }
    }

    private synchronized @Nullable Batch<E> claimBatch() {
        if (sending) {
            return null;
        }
        if (current == null) {
            if (queue.isEmpty() && drainWanted) {
                drain();
            }
            current = queue.isEmpty() ? null : cutBatch();
        }
        sending = current != null;
        return current;
    }

    private Batch<E> cutBatch() {
        Predicate<E> roomAfter = sink.newBatchLimit();
        List<E> entries = new ArrayList<>();
        boolean room = true;
        while (room && !queue.isEmpty()) {
            E entry = queue.remove();
            entries.add(entry);
            room = roomAfter.test(entry);
        }
        return new Batch<>(id, ++sequence, Collections.unmodifiableList(entries));
    }

    private List<Waiter> acknowledge(Batch<E> batch, long began) {
        int size = batch.entries().size();
        flushes.succeeded(began);
        failures.succeeded();
        unacknowledged.addAndGet(-size);
        buffer.free(size);
        synchronized (this) {
            current = null;
            acknowledged += size;
            return endSending(acknowledged);
        }
    }

    private void fail(Throwable failure) {
        flushes.failed(failure);
        failures.failed(failure);
        endSending(Long.MAX_VALUE).forEach(waiter -> waiter.done.completeExceptionally(failure));
    }

    private synchronized List<Waiter> endSending(long upTo) {
        sending = false;
        List<Waiter> ended = new ArrayList<>();
        while (!waiters.isEmpty() && waiters.element().position <= upTo) {
            ended.add(waiters.remove());
        }
        return ended;
    }
}
