package io.github.rankcache.delay.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.WriteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Sends one queue's changes to Redis, in order, and keeps those that Redis cannot take yet. */
final class QueueWriter {
    private static final Log log = LogFactory.getLog(QueueWriter.class);

    private final String name;
    private final Redis redis;
    private final WriteBuffer buffer;
    private final QueueStore store;
    private final BatchWriter<TaskChange> writer;
    private final Duration pollInterval;
    private final Runnable dueSoon;

    /** {@code dueSoon} is called when Redis has a task that is due before the next poll. */
    QueueWriter(
            String name, Redis redis, WriteBuffer buffer, QueueStore store, Duration pollInterval, Runnable dueSoon) {
        this.name = name;
        this.redis = redis;
        this.buffer = buffer;
        this.store = store;
        this.writer = buffer.writer("Writing to queue " + name, store);
        this.pollInterval = pollInterval;
        this.dueSoon = dueSoon;
    }

    long unsent() {
        return writer.size();
    }

    Activity flushes() {
        return writer.flushes();
    }

    void schedule(String id, String payload, Duration delay) {
        TaskChange change = TaskChange.of(TaskChange.Kind.SCHEDULE, id, payload, delay);
        Deadline deadline = redis.deadline();
        if (HostTransaction.isActive()) {
            requireMemory();
            HostTransaction.afterRealCommit(() -> sendAndWait(change, redis.deadline()));
        } else {
            requireRoom();
            sendAndWait(change, deadline);
        }
    }

    boolean cancel(String id) {
        TaskChange change = TaskChange.of(TaskChange.Kind.CANCEL, id, "", Duration.ZERO);
        Deadline deadline = redis.deadline();
        if (!HostTransaction.isActive()) {
            requireRoom();
            return deadline.await(append(change));
        }
        requireMemory();
        try {
            deadline.await(writer.sendNow());
            return store.isWaiting(id, deadline);
        } catch (RankCacheException e) {
            // Throwing would roll back the host's work, for an answer that the cancellation does not depend on.
            log.debug("Could not look for a task of queue " + name, e);
            return false;
        } finally {
            HostTransaction.afterRealCommit(() -> sendAndWait(change, redis.deadline()));
        }
    }

    List<DelayedTask> dead(int count) {
        Deadline deadline = redis.deadline();
        deadline.await(writer.sendNow());
        return store.dead(count, deadline);
    }

    /** Sends a change without waiting, and again until Redis has it. */
    void send(TaskChange change) {
        Futures.whenDone(append(change), sent -> {}, this::staysBuffered);
    }

    private void sendAndWait(TaskChange change, Deadline deadline) {
        CompletableFuture<Boolean> sent = append(change);
        try {
            deadline.await(sent);
        } catch (RankCacheException e) {
            if (change.wasWaiting().isCompletedExceptionally()) {
                throw e;
            }
            staysBuffered(e);
        }
    }

    /** Gives whether the change cancelled a waiting task. */
    private CompletableFuture<Boolean> append(TaskChange change) {
        boolean runsAgain = change.kind() == TaskChange.Kind.SCHEDULE || change.kind() == TaskChange.Kind.RETRY;
        if (runsAgain && change.millisUntilDue() < pollInterval.toMillis()) {
            Futures.whenDone(change.wasWaiting(), applied -> dueSoon.run(), failure -> {});
        }
        if (change.kind() == TaskChange.Kind.SCHEDULE || change.kind() == TaskChange.Kind.CANCEL) {
            if (!writer.forceInOrder(change)) {
                throw buffer.full("Could not write to queue " + name);
            }
        } else {
            // The end of a run, of which there are no more than this node has claimed.
            writer.append(change);
        }
        return writer.sendNow().thenCompose(sent -> change.wasWaiting());
    }

    private void staysBuffered(Throwable failure) {
        log.debug("A write to queue " + name + " stays buffered", failure);
    }

    /**
     * A transaction may go past {@code max-buffered}. But it must fail, and not commit, if its change could be lost.
     */
    private void requireMemory() {
        if (buffer.isUnsafe() && !HostTransaction.hasEnded()) {
            requireRoom();
        }
    }

    private void requireRoom() {
        if (!writer.awaitRoom()) {
            throw buffer.full("Could not write to queue " + name);
        }
    }
}
