package io.github.rankcache.internal.write;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.FailureLog;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.NodeSettings;
import io.github.rankcache.internal.Timer;
import io.github.rankcache.internal.redis.Redis;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The room that all writers of a node share, and the timer that sends what they hold. */
public final class WriteBuffer {
    private static final Log log = LogFactory.getLog(WriteBuffer.class);

    private final NodeSettings settings;
    private final Redis redis;
    private final Clock clock;
    private final Timer timer;
    private final List<BatchWriter<?>> writers = new CopyOnWriteArrayList<>();
    private final AtomicLong used = new AtomicLong();
    private final AtomicBoolean ticking = new AtomicBoolean();
    private final AtomicReference<@Nullable CompletableFuture<Void>> roomFreed = new AtomicReference<>();

    public WriteBuffer(NodeSettings settings, Redis redis, Clock clock, Timer timer) {
        this.settings = settings;
        this.redis = redis;
        this.clock = clock;
        this.timer = timer;
    }

    /** Creates a writer. {@code work} names it as the start of a sentence: "Writing to board hot-posts". */
    public <E> BatchWriter<E> writer(String work, Sink<E> sink) {
        return writer(work, sink, new Activity(clock));
    }

    /** Creates a writer that records its batches in an activity which it may share with others. */
    public <E> BatchWriter<E> writer(String work, Sink<E> sink, Activity flushes) {
        BatchWriter<E> writer = new BatchWriter<>(this, redis, sink, flushes, new FailureLog(work));
        writers.add(writer);
        return writer;
    }

    /** Returns the number of entries that Redis has not acknowledged. */
    public long size() {
        return used.get();
    }

    public boolean isFull() {
        return used.get() >= settings.maxBuffered();
    }

    /** Waits until there is room, for at most the timeout, and not at all while Redis is known to be away. */
    public boolean awaitRoom() {
        return !isFull() || awaitRoom(redis.deadline());
    }

    boolean awaitRoom(Deadline deadline) {
        while (true) {
            CompletableFuture<Void> freed = requireNonNull(
                    roomFreed.updateAndGet(signal -> signal != null ? signal : new CompletableFuture<>()));
            if (!isFull()) {
                return true;
            }
            if (redis.isAway()) {
                return false;
            }
            writers.forEach(BatchWriter::sendSoon);
            try {
                deadline.await(freed);
            } catch (RankCacheException e) {
                return false;
            }
        }
    }

    void take() {
        used.incrementAndGet();
        keepTicking();
    }

    void free(int entries) {
        used.addAndGet(-entries);
        CompletableFuture<Void> freed = roomFreed.getAndSet(null);
        if (freed != null) {
            freed.complete(null);
        }
    }

    /** The timer runs only while something is buffered, so an idle application has no thread of ours waking up. */
    private void keepTicking() {
        if (!ticking.get() && ticking.compareAndSet(false, true)) {
            timer.after(settings.flushInterval(), () -> {
                ticking.set(false);
                writers.forEach(BatchWriter::sendSoon);
                if (used.get() > 0 && !redis.isClosed()) {
                    keepTicking();
                }
            });
        }
    }

    /** Sends everything, and says so if some of it is about to be lost. */
    public void flushAtShutdown() {
        try {
            Futures.join(Futures.each(writers, BatchWriter::flush));
        } catch (RankCacheException e) {
            log.warn("Shutting down with " + size() + " unsent writes: " + e.getMessage());
        }
    }
}
