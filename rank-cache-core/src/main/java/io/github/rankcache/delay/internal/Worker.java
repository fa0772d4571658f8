package io.github.rankcache.delay.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.internal.QueueStore.ClaimedTask;
import io.github.rankcache.delay.internal.QueueStore.Counts;
import io.github.rankcache.delay.internal.QueueStore.Poll;
import io.github.rankcache.delay.internal.TaskChange.Kind;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Threads;
import io.github.rankcache.internal.concurrent.Timer;
import io.github.rankcache.internal.job.ExclusiveJob;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.job.LeaseRenewal;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Runs one queue's tasks on this node, from one start to the next stop. It claims only as many as it has free threads,
 * so a busy node never keeps a task from an idle one.
 */
final class Worker {
    private static final Log log = LogFactory.getLog(Worker.class);

    private final String id = UUID.randomUUID().toString();
    private final String queue;
    private final TaskSettings settings;
    private final NodeSettings node;
    private final DelayedTaskHandler handler;
    private final QueueStore store;
    private final QueueWriter writer;
    private final QueueMetrics seen;
    private final ExclusiveJob polling;
    private final ExecutorService threads;
    private final Timer timer;
    private final LeaseRenewal renewal;
    private final Set<ClaimedTask> running = ConcurrentHashMap.newKeySet();
    private volatile boolean interrupted;

    // Touched only by poll, which never runs twice at once.
    private long sequence = 1;
    private Runnable cancelAlarm = () -> {};

    Worker(
            String queue,
            TaskSettings settings,
            NodeSettings node,
            DelayedTaskHandler handler,
            QueueStore store,
            QueueWriter writer,
            QueueMetrics seen,
            Jobs jobs,
            Threads threads) {
        this.queue = queue;
        this.settings = settings;
        this.node = node;
        this.handler = handler;
        this.store = store;
        this.writer = writer;
        this.seen = seen;
        this.polling =
                jobs.local("Polling queue " + queue, seen.polls, run -> poll()).neverPaused();
        this.threads = threads.bounded("task-" + queue, settings.concurrency());
        this.timer = threads.timer();
        this.renewal = new LeaseRenewal(timer, node.leaseTime(), this::renew);
    }

    void start() {
        var unused = polling.start(settings.pollInterval());
        renewal.start();
    }

    /** Polls as soon as possible. Never blocks. */
    void wake() {
        polling.wake();
    }

    private boolean poll() {
        if (seen.polls.currentFailure().isPresent()) {
            // After an outage, the claim would take back this node's own tasks.
            Futures.join(renew());
        }
        int free = settings.concurrency() - running.size();
        Deadline lease = Deadline.after(node.leaseTime());
        // The sequence number moves on only after an answer, so that a claim whose reply was lost is asked for again.
        Poll found;
        try {
            found = store.claim(id, sequence, free);
        } catch (RankCacheException e) {
            sequence += Redis.isFinal(e) ? 1 : 0;
            throw e;
        }
        sequence++;
        Counts counts = found.counts();
        seen.counts = counts;
        if (found.givenUp() > 0) {
            seen.givenUp.add(found.givenUp());
            log.error("Gave up " + found.givenUp() + " task(s) of queue " + queue
                    + " whose nodes kept dying or stalling while they ran");
        }
        for (ClaimedTask claimed : found.tasks()) {
            running.add(claimed);
            threads.execute(() -> handle(claimed, lease));
        }
        cancelAlarm.run();
        boolean dueSoon = counts.waiting() > 0 && counts.untilDue().compareTo(settings.pollInterval()) < 0;
        if (dueSoon && found.tasks().size() < free) {
            cancelAlarm = timer.after(counts.untilDue(), this::wake);
        }
        return true;
    }

    private void handle(ClaimedTask claimed, Deadline lease) {
        try {
            // After a long pause since the claim, the task may be another node's already.
            writer.send(lease.hasPassed() ? end(claimed, Kind.RETRY, Duration.ZERO) : attempt(claimed));
        } finally {
            running.remove(claimed);
            wake();
        }
    }

    private TaskChange attempt(ClaimedTask claimed) {
        long began = System.nanoTime();
        try {
            handler.handle(claimed.task());
            seen.attempts.succeeded(began);
            return end(claimed, Kind.COMPLETE, Duration.ZERO);
        } catch (Throwable failure) {
            return interrupted ? end(claimed, Kind.RETRY, Duration.ZERO) : failed(claimed, failure);
        }
    }

    private TaskChange failed(ClaimedTask claimed, Throwable failure) {
        seen.attempts.failed(failure);
        DelayedTask task = claimed.task();
        String what = "Task " + Text.quote(task.id()) + " of queue " + queue + " failed on attempt " + task.attempt()
                + " of " + settings.maxAttempts();
        if (task.attempt() >= settings.maxAttempts()) {
            seen.givenUp.add(1);
            log.error(what + ", and is given up", failure);
            return end(claimed, Kind.GIVE_UP, Duration.ZERO);
        }
        Duration pause = settings.retries().after(task.attempt());
        log.warn(what + ", and runs again in " + pause.toMillis() + " ms: " + Text.quote(failure));
        log.debug(what, failure);
        return end(claimed, Kind.RETRY, pause);
    }

    private static TaskChange end(ClaimedTask claimed, Kind kind, Duration pause) {
        return TaskChange.of(kind, claimed.task().id(), claimed.claim(), pause);
    }

    private CompletableFuture<?> renew() {
        List<ClaimedTask> tasks = List.copyOf(running);
        return tasks.isEmpty() ? CompletableFuture.completedFuture(null) : store.renew(tasks);
    }

    /** Lets running handlers finish until the deadline. Then it interrupts them, and their tasks are due again. */
    void stop(Deadline grace) {
        threads.shutdown();
        try {
            if (!threads.awaitTermination(grace.remainingNanos(), TimeUnit.NANOSECONDS)) {
                log.warn("Interrupting " + running.size() + " task(s) of queue " + queue
                        + " to shut down. They will run again.");
                interrupted = true;
                threads.shutdownNow();
                threads.awaitTermination(node.timeout().toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            renewal.stop();
        }
    }
}
