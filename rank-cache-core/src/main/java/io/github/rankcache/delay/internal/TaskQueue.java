package io.github.rankcache.delay.internal;

import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.internal.QueueStore.Counts;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.Metric;
import io.github.rankcache.internal.monitor.Monitored;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One queue on this node: its writer, its worker if the node has a handler for it, and what monitoring shows. */
final class TaskQueue implements Monitored {
    private static final Duration TOLERATED_LAG = Duration.ofMinutes(1);

    private final Node node;
    private final TaskSettings settings;
    private final String name;
    private final QueueStore store;
    private final QueueWriter writer;
    private final QueueMetrics seen;
    private volatile @Nullable Worker worker;

    TaskQueue(Node node, TaskSettings settings, String name) {
        this.node = node;
        this.settings = settings;
        this.name = name;
        this.store = new QueueStore(node.redis(), node.settings(), settings, name);
        this.writer =
                new QueueWriter(name, node.redis(), node.buffer(), store, settings.pollInterval(), this::wakeWorker);
        this.seen = new QueueMetrics(node.clock());
    }

    QueueWriter writer() {
        return writer;
    }

    void startWorker(DelayedTaskHandler handler) {
        Worker started =
                new Worker(name, settings, node.settings(), handler, store, writer, seen, node.jobs(), node.threads());
        worker = started;
        started.start();
    }

    private void wakeWorker() {
        Worker local = worker;
        if (local != null) {
            local.wake();
        }
    }

    void stopWorker(Deadline grace) {
        Worker stopping = worker;
        worker = null;
        if (stopping != null) {
            stopping.stop(grace);
        }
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
    public List<Metric> metrics() {
        return List.of(
                Metric.gauge(
                        "tasks.waiting", "Tasks that wait for their time or for a thread", () -> seen.counts.waiting()),
                Metric.gauge("tasks.running", "Tasks that are running, on all nodes", () -> seen.counts.running()),
                Metric.gauge("tasks.dead", "Dead tasks that are kept", () -> seen.counts.dead()),
                Metric.seconds(
                        "tasks.lag", "How long the first waiting task has been due", () -> seconds(seen.counts.lag())),
                Metric.gauge("tasks.buffered", "Writes to the queue that Redis does not have yet", writer::unsent),
                Metric.counter("tasks.given.up", "Tasks that this node gave up", seen.givenUp::sum));
    }

    @Override
    public Map<String, Activity> activities() {
        return Map.of("run", seen.attempts, "poll", seen.polls, "flush", writer.flushes());
    }

    @Override
    public Map<String, Object> describe() {
        Counts now = store.counts();
        seen.counts = now;
        Map<String, Object> description = new LinkedHashMap<>();
        description.put("size", now.waiting() + now.running());
        description.put("handledHere", worker != null);
        return description;
    }

    @Override
    public Optional<String> behind() {
        Optional<String> unsent = writer.flushes()
                .currentFailure()
                .map(failure -> writer.unsent() + " writes are unsent: " + failure.message());
        return unsent.or(() -> seen.polls.currentFailure().map(failure -> "no task can start: " + failure.message()))
                .or(this::lagging);
    }

    private Optional<String> lagging() {
        Counts last = seen.counts;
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
