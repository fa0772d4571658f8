package io.github.rankcache.delay.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.internal.QueueStore.Counts;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.internal.Reading;
import io.github.rankcache.internal.write.BatchWriter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One queue on this node: its ordered writes, its figures, and its worker if the node has a handler for it. */
final class TaskQueue implements Part {
    private static final Log log = LogFactory.getLog(TaskQueue.class);
    private static final Duration TOLERATED_LAG = Duration.ofMinutes(1);

    private final Node node;
    private final TaskSettings settings;
    private final String name;
    private final QueueStore store;
    private final BatchWriter<Change> writer;
    private final Activity runs;
    private final Activity polls;
    private final LongAdder givenUp = new LongAdder();
    private volatile Counts counts = Counts.NONE;
    private volatile @Nullable Worker worker;

    TaskQueue(Node node, TaskSettings settings, String name) {
        this.node = node;
        this.settings = settings;
        this.name = name;
        this.store = new QueueStore(node, settings, name);
        this.writer = node.buffer().writer("Writing to queue " + name, store);
        this.runs = new Activity(node.clock());
        this.polls = new Activity(node.clock());
    }

    void schedule(String id, String payload, Duration delay) {
        Change change = Change.of(Change.Kind.SCHEDULE, id, payload, delay);
        Deadline deadline = node.redis().deadline();
        if (AfterCommit.inTransaction()) {
            AfterCommit.run(() -> sendAndWait(change, node.redis().deadline()));
        } else {
            requireRoom();
            sendAndWait(change, deadline);
        }
    }

    boolean cancel(String id) {
        Change change = Change.of(Change.Kind.CANCEL, id, "", Duration.ZERO);
        Deadline deadline = node.redis().deadline();
        if (!AfterCommit.inTransaction()) {
            requireRoom();
            deadline.await(append(change));
            return change.wasWaiting().join();
        }
        try {
            deadline.await(writer.flush());
            return store.isWaiting(id, deadline);
        } catch (RankCacheException e) {
            // Throwing would roll back the host's work, for an answer that the cancellation does not depend on.
            log.debug("Could not look for a task of queue " + name, e);
            return false;
        } finally {
            AfterCommit.run(() -> sendAndWait(change, node.redis().deadline()));
        }
    }

    List<DelayedTask> dead(int count) {
        Deadline deadline = node.redis().deadline();
        deadline.await(writer.flush());
        return store.dead(count, deadline);
    }

    /** Sends a change without waiting, and again until Redis has it. */
    void send(Change change) {
        Futures.whenDone(append(change), sent -> {}, this::staysBuffered);
    }

    private void sendAndWait(Change change, Deadline deadline) {
        try {
            deadline.await(append(change));
        } catch (RankCacheException e) {
            staysBuffered(e);
        }
    }

    private CompletableFuture<Void> append(Change change) {
        Worker local = worker;
        boolean runsAgain = change.kind() == Change.Kind.SCHEDULE || change.kind() == Change.Kind.RETRY;
        if (local != null
                && runsAgain
                && change.millisUntilDue() < settings.pollInterval().toMillis()) {
            Futures.whenDone(change.wasWaiting(), applied -> local.wake(), failure -> {});
        }
        writer.append(change);
        return writer.flush();
    }

    private void staysBuffered(Throwable failure) {
        log.debug("A write to queue " + name + " stays buffered", failure);
    }

    private void requireRoom() {
        if (!node.buffer().awaitRoom()) {
            throw new RankCacheException("Could not write to queue " + name + ": "
                    + node.buffer().size() + " writes are waiting for Redis, which fills rankcache.max-buffered");
        }
    }

    void startWorker(DelayedTaskHandler handler) {
        Worker started = new Worker(node, settings, this, handler);
        worker = started;
        started.start();
    }

    void stopWorker(Deadline grace) {
        Worker stopping = worker;
        worker = null;
        if (stopping != null) {
            stopping.stop(grace);
        }
    }

    QueueStore store() {
        return store;
    }

    Activity runs() {
        return runs;
    }

    Activity polls() {
        return polls;
    }

    void saw(Counts latest) {
        counts = latest;
    }

    void gaveUp(long tasks) {
        givenUp.add(tasks);
    }

    @Override
    public Kind kind() {
        return Kind.QUEUE;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<Reading> readings() {
        return List.of(
                Reading.gauge(
                        "tasks.waiting", "Tasks that wait for their time or for a thread", () -> counts.waiting()),
                Reading.gauge("tasks.running", "Tasks that are running, on all nodes", () -> counts.running()),
                Reading.gauge("tasks.dead", "Dead tasks that are kept", () -> counts.dead()),
                Reading.seconds(
                        "tasks.lag", "How long the first waiting task has been due", () -> seconds(counts.lag())),
                Reading.gauge("tasks.buffered", "Writes to the queue that Redis does not have yet", writer::size),
                Reading.counter("tasks.given.up", "Tasks that this node gave up", givenUp::sum));
    }

    @Override
    public Map<String, Activity> activities() {
        return Map.of("run", runs, "poll", polls, "flush", writer.flushes());
    }

    @Override
    public Map<String, Object> describe() {
        Counts now = store.counts();
        counts = now;
        Map<String, Object> description = new LinkedHashMap<>();
        description.put("size", now.waiting() + now.running());
        description.put("handledHere", worker != null);
        return description;
    }

    @Override
    public Optional<String> behind() {
        Optional<String> unsent = writer.flushes()
                .currentFailure()
                .map(failure -> writer.size() + " writes are unsent: " + failure.message());
        return unsent.or(() -> polls.currentFailure().map(failure -> "no task can start: " + failure.message()))
                .or(this::lagging);
    }

    private Optional<String> lagging() {
        Counts last = counts;
        boolean late = worker != null && last.lag().compareTo(TOLERATED_LAG.plus(settings.pollInterval())) > 0;
        return late
                ? Optional.of("a task has been due for " + last.lag().toSeconds() + " s, with " + last.running()
                        + " running and " + last.waiting() + " waiting")
                : Optional.empty();
    }

    private static double seconds(Duration time) {
        return time.toMillis() / 1000.0;
    }
}
