package io.github.rankcache.delay.internal;

import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.internal.Change.Kind;
import io.github.rankcache.delay.internal.QueueStore.Claimed;
import io.github.rankcache.delay.internal.QueueStore.Counts;
import io.github.rankcache.delay.internal.QueueStore.Run;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Jobs;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Threads;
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
    private final Node node;
    private final TaskSettings settings;
    private final TaskQueue queue;
    private final DelayedTaskHandler handler;
    private final ExecutorService threads;
    private final Set<Run> running = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Jobs.Job> polling = new CompletableFuture<>();
    private volatile boolean interrupted;
    private volatile boolean stopped;

    // Touched only by poll, which never runs twice at once.
    private long sequence = 1;
    private Runnable cancelAlarm = () -> {};

    Worker(Node node, TaskSettings settings, TaskQueue queue, DelayedTaskHandler handler) {
        this.node = node;
        this.settings = settings;
        this.queue = queue;
        this.handler = handler;
        this.threads = Threads.bounded("task-" + queue.name(), settings.concurrency());
    }

    void start() {
        polling.complete(node.jobs().every("Polling queue " + queue.name(), settings.pollInterval(), this::poll));
        renewAfter(node.settings().leaseTime().dividedBy(3));
    }

    /** Polls as soon as possible. Never blocks. */
    void wake() {
        Futures.whenDone(polling, Jobs.Job::wake, failure -> {});
    }

    private void poll() {
        if (!running.isEmpty() && queue.polls().currentFailure().isPresent()) {
            // After an outage, the claim would take back this node's own runs.
            Futures.join(queue.store().renew(List.copyOf(running)));
        }
        int free = settings.concurrency() - running.size();
        Deadline lease = Deadline.after(node.settings().leaseTime());
        // The sequence number moves on only after an answer, so that a claim whose reply was lost is asked for again.
        Claimed claimed = queue.polls().run(() -> queue.store().claim(id, sequence, free));
        sequence++;
        Counts counts = claimed.counts();
        queue.saw(counts);
        if (claimed.givenUp() > 0) {
            queue.gaveUp(claimed.givenUp());
            log.error("Gave up " + claimed.givenUp() + " task(s) of queue " + queue.name()
                    + " whose nodes kept dying or stalling while they ran");
        }
        for (Run run : claimed.runs()) {
            running.add(run);
            threads.execute(() -> run(run, lease));
        }
        cancelAlarm.run();
        boolean dueSoon = counts.waiting() > 0 && counts.untilDue().compareTo(settings.pollInterval()) < 0;
        if (dueSoon && claimed.runs().size() < free) {
            cancelAlarm = node.timer().after(counts.untilDue(), this::wake);
        }
    }

    private void run(Run run, Deadline lease) {
        try {
            // After a long pause since the claim, the task may be another node's already.
            queue.send(lease.hasPassed() ? end(run, Kind.RETRY, Duration.ZERO) : attempt(run));
        } finally {
            running.remove(run);
            wake();
        }
    }

    private Change attempt(Run run) {
        long began = System.nanoTime();
        try {
            handler.handle(run.task());
            queue.runs().succeeded(began);
            return end(run, Kind.COMPLETE, Duration.ZERO);
        } catch (Throwable failure) {
            return interrupted ? end(run, Kind.RETRY, Duration.ZERO) : failed(run, failure);
        }
    }

    private Change failed(Run run, Throwable failure) {
        queue.runs().failed(failure);
        DelayedTask task = run.task();
        String what = "Task " + Names.quote(task.id()) + " of queue " + queue.name() + " failed on attempt "
                + task.attempt() + " of " + settings.maxAttempts();
        if (task.attempt() >= settings.maxAttempts()) {
            queue.gaveUp(1);
            log.error(what + ", and is given up", failure);
            return end(run, Kind.GIVE_UP, Duration.ZERO);
        }
        Duration pause = settings.pauseAfter(task.attempt());
        log.warn(what + ", and runs again in " + pause.toMillis() + " ms: " + Names.quote(failure));
        log.debug(what, failure);
        return end(run, Kind.RETRY, pause);
    }

    private static Change end(Run run, Kind kind, Duration pause) {
        return Change.of(kind, run.task().id(), run.claim(), pause);
    }

    /** On the timer and not in a job, since jobs end at shutdown while handlers are still finishing. */
    private void renewAfter(Duration delay) {
        Duration leaseTime = node.settings().leaseTime();
        node.timer().after(delay, () -> {
            if (!stopped) {
                List<Run> runs = List.copyOf(running);
                CompletableFuture<?> renewed = runs.isEmpty()
                        ? CompletableFuture.completedFuture(null)
                        : queue.store().renew(runs);
                Futures.whenDone(
                        renewed,
                        reply -> renewAfter(leaseTime.dividedBy(3)),
                        failure -> renewAfter(leaseTime.dividedBy(20)));
            }
        });
    }

    /** Lets running handlers finish until the deadline. Then it interrupts them, and their tasks are due again. */
    void stop(Deadline grace) {
        threads.shutdown();
        try {
            if (!threads.awaitTermination(grace.remainingNanos(), TimeUnit.NANOSECONDS)) {
                log.warn("Interrupting " + running.size() + " task(s) of queue " + queue.name()
                        + " to shut down. They will run again.");
                interrupted = true;
                threads.shutdownNow();
                threads.awaitTermination(node.settings().timeout().toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            stopped = true;
        }
    }
}
