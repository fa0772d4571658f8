package io.github.rankcache.delay;

import static io.github.rankcache.delay.TaskNode.NEVER;
import static io.github.rankcache.delay.TaskNode.QUEUE;
import static io.github.rankcache.delay.TaskNode.QUICK;
import static io.github.rankcache.testing.Eventually.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.delay.internal.TaskSettings;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.util.function.ThrowingFunction;

class DelayedTasksTests {
    private final TestRedis redis = TestRedis.shared();
    private final String namespace = TestRedis.namespace();
    private final List<TaskNode> nodes = new ArrayList<>();
    private final List<DelayedTask> begun = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> gate = new CompletableFuture<>();
    private NodeSettings settings =
            NodeSettings.builder(namespace).timeout(Duration.ofSeconds(10)).build();
    private TaskSettings taskSettings = QUICK;

    @AfterEach
    void stopNodes() {
        gate.complete(true);
        nodes.forEach(TaskNode::close);
    }

    private TaskNode producer() {
        TaskNode node = TaskNode.producer(settings, redis.connectionFactory());
        nodes.add(node);
        return node;
    }

    private TaskNode worker(ThrowingFunction<DelayedTask, ?> work) {
        TaskNode node = TaskNode.worker(settings, redis.connectionFactory(), taskSettings, task -> {
            begun.add(task);
            return work.applyWithException(task);
        });
        nodes.add(node);
        return node;
    }

    private static Object fail(DelayedTask task) {
        throw new IllegalStateException("no mail server for " + task.id());
    }

    private void awaitPolls(TaskNode node, int polls) {
        long before = node.part().activities().get("poll").runs();
        eventually().until(() -> node.part().activities().get("poll").runs() >= before + polls);
    }

    @Test
    void taskRunsOnAnotherNodeAfterItsDelayAndLeavesNothingBehind() {
        CompletableFuture<Long> ranAt = new CompletableFuture<>();
        TaskNode worker = worker(task -> ranAt.complete(System.nanoTime()));
        TaskNode producer = producer();
        long scheduledAt = System.nanoTime();
        producer.schedule("{a} b:* 😀", "你好\0\n\"", Duration.ofMillis(300));
        worker.awaitSize(0);

        assertThat(begun).containsExactly(new DelayedTask("{a} b:* 😀", "你好\0\n\"", 1));
        assertThat(Duration.ofNanos(ranAt.join() - scheduledAt)).isGreaterThanOrEqualTo(Duration.ofMillis(300));
        String prefix = namespace + ":tasks:{mail}:";
        assertThat(redis.keys(namespace)).containsExactly(prefix + "data", prefix + "guard");
        assertThat(redis.template().opsForHash().keys(prefix + "data")).containsExactly("format");
    }

    @Test
    void ownTasksAndTheirRetriesDoNotWaitForThePoll() {
        taskSettings = new TaskSettings(2, Duration.ofMillis(20), NEVER, 1, 5, NEVER);
        TaskNode node = worker(task -> task.attempt() == 1 ? fail(task) : task);
        eventually().until(() -> node.part().activities().get("poll").runs() == 1);
        node.schedule("a", "", Duration.ofMillis(100));
        node.awaitSize(0);

        assertThat(begun).extracting(DelayedTask::attempt).containsExactly(1, 2);
    }

    @Test
    void sameIdReplacesTheTaskAndCancelRemovesIt() {
        TaskNode producer = producer();
        producer.schedule("sooner", "old", NEVER);
        producer.schedule("sooner", "new", Duration.ofSeconds(-5));
        producer.schedule("later", "old", ZERO);
        producer.schedule("later", "new", NEVER);
        producer.schedule("cancelled", "", ZERO);

        assertThat(producer.tasks().cancel(QUEUE, "cancelled")).isTrue();
        assertThat(producer.tasks().cancel(QUEUE, "cancelled")).isFalse();
        worker(task -> task).awaitSize(1);
        assertThat(begun).containsExactly(new DelayedTask("sooner", "new", 1));
    }

    @Test
    void taskScheduledAgainWhileItRunsWaitsForThatRunAndIsNotLost() {
        TaskNode node = worker(task -> gate.get() && task.payload().equals("first") ? fail(task) : task);
        node.schedule("a", "first", ZERO);
        eventually().until(() -> begun.size() == 1);
        node.schedule("a", "second", ZERO);
        awaitPolls(node, 3);
        assertThat(begun).hasSize(1);

        gate.complete(true);
        node.awaitSize(0);
        assertThat(begun).containsExactly(new DelayedTask("a", "first", 1), new DelayedTask("a", "second", 1));
    }

    @Test
    void taskCancelledWhileItRunsIsNotRetried() {
        TaskNode node = worker(task -> gate.get() ? fail(task) : task);
        node.schedule("a", "", ZERO);
        eventually().until(() -> begun.size() == 1);

        assertThat(node.tasks().cancel(QUEUE, "a")).isFalse();
        gate.complete(true);
        node.awaitSize(0);
        assertThat(begun).hasSize(1);
        assertThat(node.tasks().dead(QUEUE, 10)).isEmpty();
    }

    @Test
    void failuresBackOffAndEndAsADeadTaskThatCanBeRevived() {
        List<Long> times = new CopyOnWriteArrayList<>();
        TaskNode node = worker(task -> times.add(System.nanoTime()) && !gate.isDone() ? fail(task) : task);
        node.schedule("a", "hello", ZERO);
        node.awaitSize(0);

        assertThat(begun).extracting(DelayedTask::attempt).containsExactly(1, 2, 3);
        assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThanOrEqualTo(Duration.ofMillis(40));
        assertThat(Duration.ofNanos(times.get(2) - times.get(1))).isGreaterThanOrEqualTo(Duration.ofMillis(80));
        assertThat(node.tasks().dead(QUEUE, 10)).containsExactly(new DelayedTask("a", "hello", 3));
        assertThat(node.reading("tasks.given.up")).isEqualTo(1);
        assertThat(node.part().activities().get("run").failures()).isEqualTo(3);
        eventually().until(() -> node.reading("tasks.dead") == 1);

        gate.complete(true);
        node.schedule("a", "again", ZERO);
        node.awaitSize(0);
        assertThat(begun).last().isEqualTo(new DelayedTask("a", "again", 1));
        assertThat(node.tasks().dead(QUEUE, 10)).isEmpty();
    }

    @Test
    void onlyTheNewestDeadTasksAreKeptHoweverLargeTheyAre() {
        taskSettings = new TaskSettings(1, NEVER, NEVER, 1, 5, NEVER);
        TaskNode node = worker(task -> {
            throw new StackOverflowError();
        });
        String payload = "x".repeat(256 * 1024);
        IntStream.rangeClosed(1, 8).forEach(id -> node.schedule("t" + id, payload, ZERO));
        node.awaitSize(0);

        assertThat(node.tasks().dead(QUEUE, 100))
                .allMatch(task -> task.payload().equals(payload))
                .extracting(DelayedTask::id)
                .containsExactly("t8", "t7", "t6", "t5", "t4");
        assertThat(node.tasks().cancel(QUEUE, "t7")).isFalse();
        assertThat(node.tasks().dead(QUEUE, 2)).extracting(DelayedTask::id).containsExactly("t8", "t6");
        assertThat(redis.template().opsForHash().size(namespace + ":tasks:{mail}:data"))
                .isEqualTo(1 + 4 * 2);
    }

    @Test
    void busyNodeLeavesTasksForOthersAndReportsTheLag() {
        TaskNode busy = worker(task -> gate.get());
        IntStream.range(0, 10).forEach(id -> busy.schedule("t" + id, "", ZERO));
        eventually().until(() -> begun.size() == 4 && busy.reading("tasks.waiting") == 6);
        assertThat(busy.reading("tasks.running")).isEqualTo(4);
        assertThat(busy.part().behind()).isEmpty();

        redis.template().opsForZSet().incrementScore(namespace + ":tasks:{mail}:due", "t9", -120_000);
        eventually().until(() -> busy.reading("tasks.lag") >= 120);
        assertThat(busy.part().behind()).get().asString().contains("4 running and 6 waiting");

        worker(task -> task).awaitSize(4);
        eventually().until(() -> busy.reading("tasks.lag") == 0);
        assertThat(begun).hasSize(10).doesNotHaveDuplicates();
    }

    @Test
    @Tag("full")
    void slowTaskKeepsItsLease() {
        settings = settings.toBuilder().leaseTime(Duration.ofSeconds(6)).build();
        TaskNode node = worker(task -> gate.get());
        node.schedule("slow", "", ZERO);
        eventually().until(() -> begun.size() == 1);
        node.schedule("marker", "", Duration.ofSeconds(7));
        eventually().until(() -> begun.size() > 1);

        assertThat(begun).extracting(DelayedTask::id).containsExactly("slow", "marker");
    }

    @Test
    void renewalMovesTheEndOfARunningTasksLease() {
        settings = settings.toBuilder().leaseTime(Duration.ofSeconds(5)).build();
        worker(task -> gate.get()).schedule("slow", "", ZERO);
        eventually().until(() -> begun.size() == 1);
        String running = namespace + ":tasks:{mail}:running";
        double first = redis.template().opsForZSet().score(running, "slow");

        eventually().until(() -> redis.template().opsForZSet().score(running, "slow") > first);
        assertThat(begun).hasSize(1);
    }

    @Test
    void shutdownLetsARunningTaskFinish() {
        TaskNode node = worker(task -> gate.get());
        node.schedule("a", "", ZERO);
        eventually().until(() -> begun.size() == 1);
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(node::close);
        eventually().until(() -> node.part().describe().get("handledHere").equals(false));
        assertThat(stopped).isNotDone();
        gate.complete(true);
        stopped.join();

        worker(task -> task).awaitSize(0);
        assertThat(begun).hasSize(1);
    }

    @Test
    void taskInterruptedByShutdownRunsElsewhereEvenOnItsLastAttempt() {
        settings = settings.toBuilder().leaseTime(Duration.ofSeconds(1)).build();
        taskSettings = new TaskSettings(1, NEVER, NEVER, 1, 5, NEVER);
        TaskNode node = worker(task -> gate.get());
        node.schedule("a", "", ZERO);
        eventually().until(() -> begun.size() == 1);
        node.close();

        settings = settings.toBuilder().leaseTime(NEVER).build();
        worker(task -> task).awaitSize(0);
        int first = begun.get(0).attempt();
        assertThat(begun).extracting(DelayedTask::attempt).containsExactly(first, first + 1);
    }

    @Test
    void callsInATransactionWaitForItsCommit() {
        TaskNode node = producer();
        node.schedule("kept", "", ZERO);
        node.schedule("cancelled", "", ZERO);
        try (Database database = TestDatabase.H2.create()) {
            database.transactions().executeWithoutResult(status -> {
                node.schedule("rolled back", "", ZERO);
                assertThat(node.tasks().cancel(QUEUE, "kept")).isTrue();
                status.setRollbackOnly();
            });
            database.transactions().executeWithoutResult(status -> {
                node.schedule("committed", "", ZERO);
                node.schedule("withdrawn", "", ZERO);
                assertThat(node.tasks().cancel(QUEUE, "withdrawn")).isFalse();
                assertThat(node.tasks().cancel(QUEUE, "cancelled")).isTrue();
                assertThat(redis.template().opsForZSet().range(namespace + ":tasks:{mail}:due", 0, -1))
                        .containsExactlyInAnyOrder("kept", "cancelled");
            });
        }

        worker(task -> task).awaitSize(0);
        assertThat(begun).extracting(DelayedTask::id).containsExactlyInAnyOrder("kept", "committed");
    }
}
