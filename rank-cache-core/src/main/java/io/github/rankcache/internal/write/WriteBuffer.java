package io.github.rankcache.internal.write;

import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.Metric;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.settings.NodeSettings;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** All writers of a node: the memory that they share, and the timer that sends what they hold. */
public final class WriteBuffer {
    private static final Log log = LogFactory.getLog(WriteBuffer.class);

    /** The buffer takes at most one part in this many of the heap. */
    private static final int HEAP_PARTS = 8;

    private final NodeSettings settings;
    private final Redis redis;
    private final Clock clock;
    private final Timer timer;
    private final BufferQuota quota;
    private final Backlog backlog;
    private final List<BatchWriter<?>> writers = new CopyOnWriteArrayList<>();
    private final AtomicBoolean ticking = new AtomicBoolean();

    public WriteBuffer(NodeSettings settings, Redis redis, Clock clock, Timer timer) {
        this(settings, redis, clock, timer, Runtime.getRuntime().maxMemory() / HEAP_PARTS);
    }

    WriteBuffer(NodeSettings settings, Redis redis, Clock clock, Timer timer, long maxBytes) {
        this.settings = settings;
        this.redis = redis;
        this.clock = clock;
        this.timer = timer;
        this.quota = new BufferQuota(settings.maxBuffered(), maxBytes, this::keepTicking);
        this.backlog = new Backlog(
                quota, writers, settings.flushInterval(), settings.timeout().multipliedBy(2));
    }

    /** Creates a writer. {@code work} names it as the start of a sentence: "Writing to board hot-posts". */
    public <E> BatchWriter<E> writer(String work, Sink<E> sink) {
        return writer(sink, new FlushStatus(work, new Activity(clock)));
    }

    /** Creates a writer that may share its status with others. */
    public <E> BatchWriter<E> writer(Sink<E> sink, FlushStatus status) {
        BatchWriter<E> writer =
                new BatchWriter<>(sink, new BatchWriter.Shared(quota, redis, timer, this::sendAll), status);
        writers.add(writer);
        return writer;
    }

    /** Returns the number of entries that Redis has not acknowledged. */
    public long size() {
        return quota.entries();
    }

    /** Tells whether a transaction's write could be lost: the entries fill their share of the heap, or it is closed. */
    public boolean isUnsafe() {
        return quota.bytes() >= quota.maxBytes() || quota.isClosed();
    }

    /**
     * Returns the failure for a write that found no room, or throws if the buffer is closed. {@code what} starts its
     * message: "Could not write to x".
     */
    public BufferFullException full(String what) {
        quota.checkOpen();
        String limit = quota.entries() >= settings.maxBuffered()
                ? "rankcache.max-buffered (" + settings.maxBuffered() + ")"
                : "the buffer's share of the heap (" + (quota.maxBytes() >> 20)
                        + " MB) before rankcache.max-buffered is reached";
        return new BufferFullException(what + ": " + size() + " writes are waiting for Redis, which fills " + limit);
    }

    /** Says what is wrong, if the buffer is full or its writes are late. Does no I/O. */
    public Optional<String> problem() {
        return backlog.problem();
    }

    public List<Metric> metrics() {
        return List.of(
                Metric.gauge("buffer.size", "Unsent entries in memory", quota::entries),
                Metric.gauge("buffer.bytes", "Estimated heap that the unsent entries take", quota::bytes),
                Metric.seconds(
                        "buffer.delay",
                        "How long the oldest unsent entry has been due",
                        () -> backlog.delay().toMillis() / 1000.0),
                Metric.counter(
                        "buffer.lost",
                        "Writes that found no memory left, or that Redis rejected for good",
                        quota::lost));
    }

    private void sendAll() {
        if (!redis.isAway()) {
            writers.forEach(BatchWriter::beginFlush);
        }
    }

    /** The timer runs only while something is buffered, so an idle application has no thread of ours waking up. */
    private void keepTicking() {
        if (!ticking.get() && !redis.isClosed() && ticking.compareAndSet(false, true)) {
            timer.after(settings.flushInterval(), this::tick);
        }
    }

    private void tick() {
        ticking.set(false);
        if (!redis.isClosed()) {
            if (size() > 0) {
                keepTicking();
            }
            backlog.logChange(redis.isAway());
            sendAll();
        }
    }

    /**
     * Gives each writer a new id, and resumes sending. Processes that are restored from one checkpoint would otherwise
     * share their ids, and Redis would take the batches of one for repeats of the other's.
     */
    public void start() {
        writers.forEach(BatchWriter::renewId);
        quota.setClosed(false);
        if (size() > 0) {
            keepTicking();
        }
    }

    /** Makes every later write throw, until it starts again. */
    public void close() {
        quota.setClosed(true);
    }

    /** Sends everything that is buffered now. */
    public CompletableFuture<Void> flush() {
        return Futures.each(writers, BatchWriter::sendNow);
    }

    /** Sends everything, and warns if some of it is left. That is sent if the node starts again. */
    public void flushAtShutdown() {
        try {
            Futures.join(flush());
        } catch (RankCacheException e) {
            log.warn("Shutting down with " + size() + " unsent writes: " + e.getMessage());
            writers.forEach(BatchWriter::seal);
        }
    }
}
