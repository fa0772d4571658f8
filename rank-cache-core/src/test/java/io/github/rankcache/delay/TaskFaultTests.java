package io.github.rankcache.delay;

import static io.github.rankcache.delay.TaskNode.NEVER;
import static io.github.rankcache.delay.TaskNode.QUEUE;
import static io.github.rankcache.delay.TaskNode.QUICK;
import static io.github.rankcache.testing.Eventually.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.delay.internal.TaskSettings;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.script.RedisScript;

class TaskFaultTests {
    private final TestRedis redis = TestRedis.start();
    private final FaultyProxy proxy = FaultyProxy.to(redis.port());
    private final NodeSettings settings = NodeSettings.builder("app").build();
    private final NodeSettings patient =
            settings.toBuilder().timeout(Duration.ofSeconds(10)).build();
    private final List<DelayedTask> begun = new CopyOnWriteArrayList<>();

    @AfterEach
    void stopServers() {
        proxy.close();
        redis.close();
    }

    @Test
    void cancelWhoseReplyIsLostIsAppliedOnceAndKeepsItsAnswer() {
        try (TaskNode producer = TaskNode.producer(patient, redis.newConnectionFactory(proxy))) {
            producer.schedule("reminder", "", NEVER);
            proxy.dropReplyTo("CANCEL");

            // Lettuce sends it again by itself; under Jedis the call fails, and the writer does.
            if (redis.stack().driver() == RedisStack.Driver.LETTUCE) {
                assertThat(producer.tasks().cancel(QUEUE, "reminder")).isTrue();
            } else {
                assertThatThrownBy(() -> producer.tasks().cancel(QUEUE, "reminder"))
                        .isInstanceOf(RankCacheException.class);
            }
            producer.schedule("reminder", "", NEVER);
            eventually().until(() -> producer.reading("tasks.buffered") == 0);

            assertThat(proxy.faults()).isEqualTo(1);
            assertThat(producer.tasks().cancel(QUEUE, "reminder")).isTrue();
        }
    }

    @Test
    void taskThatEndsWhileRedisIsFullIsNotRunAgainMeanwhile() {
        try (TaskNode node = TaskNode.worker(
                patient.toBuilder().leaseTime(NEVER).build(), redis.connectionFactory(), TaskNode.QUICK, task -> {
                    if (task.attempt() == 1) {
                        redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));
                    }
                    return begun.add(task);
                })) {
            node.schedule("a", "", ZERO);

            eventually().until(() -> begun.size() == 1 && node.reading("tasks.buffered") == 1);

            // Ends the lease. Deleting first lets the script run on a Redis that is out of memory.
            RedisScript<Long> expire = RedisScript.of(
                    "redis.call('ZREM', KEYS[1], 'a'); return redis.call('ZADD', KEYS[1], 1, 'a')", Long.class);
            Activity polls = node.part().activities().get("poll");
            long refused = polls.failures();
            eventually().until(() -> {
                redis.template().execute(expire, List.of("app:tasks:{mail}:running"));
                return polls.failures() > refused + 1;
            });
            assertThat(begun).hasSize(1);

            redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 0));
            node.awaitSize(0);
            assertThat(node.tasks().dead(QUEUE, 1)).isEmpty();
        }
    }

    @Test
    void claimWhoseReplyIsLostIsAskedForAgain() {
        TaskSettings rarely = new TaskSettings(1, NEVER, NEVER, 1, 5, Duration.ofMillis(200));
        try (TaskNode producer = TaskNode.producer(patient, redis.connectionFactory())) {
            // Redis must know the script, or the lost reply would only be its refusal.
            try (TaskNode earlier = TaskNode.worker(patient, redis.connectionFactory(), rarely, begun::add)) {
                eventually().until(() -> earlier.part().activities().get("poll").runs() > 0);
            }
            producer.schedule("a \"/\" 😀", "hello", ZERO);
            proxy.dropReplyTo("{mail}");

            try (TaskNode worker = TaskNode.worker(
                    settings.toBuilder().leaseTime(NEVER).build(),
                    redis.newConnectionFactory(proxy),
                    rarely,
                    begun::add)) {
                eventually().until(() -> !begun.isEmpty());
                worker.awaitSize(0);
            }
        }
        assertThat(proxy.faults()).isEqualTo(1);
        assertThat(begun).containsExactly(new DelayedTask("a \"/\" 😀", "hello", 1));
    }

    @Test
    @Tag("full")
    void transactionFailsRatherThanLosesItsTaskWhenTheBufferHasNoMemoryLeft() {
        redis.stop();
        String payload = "x".repeat(250_000);
        long moreThanFit = Runtime.getRuntime().maxMemory() / payload.length();
        try (TaskNode node = TaskNode.producer(settings, redis.connectionFactory());
                Database database = TestDatabase.H2.create()) {
            database.jdbc().execute("create table orders (id bigint)");
            assertThatThrownBy(() -> {
                        for (long i = 0; i < moreThanFit; i++) {
                            long id = i;
                            database.transactions().executeWithoutResult(status -> {
                                database.jdbc().update("insert into orders values (?)", id);
                                node.schedule("order-" + id, payload, NEVER);
                            });
                        }
                    })
                    .isInstanceOf(BufferFullException.class);

            long orders = database.jdbc().queryForObject("select count(*) from orders", Long.class);
            assertThat(orders).isPositive().isEqualTo((long) node.reading("tasks.buffered"));
        }
    }

    @Test
    void tasksScheduledWhileRedisIsAwayRunWhenItComesBackEmpty() {
        redis.stop();
        try (TaskNode node = TaskNode.worker(
                        settings.toBuilder().maxBuffered(2).build(), redis.connectionFactory(), QUICK, begun::add);
                Database database = TestDatabase.H2.create()) {
            node.schedule("a", "", ZERO);
            node.schedule("b", "", ZERO);
            assertThatThrownBy(() -> node.schedule("refused", "", ZERO))
                    .isInstanceOf(RankCacheException.class)
                    .hasMessageContaining("rankcache.max-buffered");
            assertThatThrownBy(() -> node.tasks().dead(QUEUE, 1)).isInstanceOf(RankCacheException.class);
            assertThat(node.reading("tasks.buffered")).isEqualTo(2);
            eventually().until(() -> node.part().behind().isPresent());
            database.transactions().executeWithoutResult(status -> {
                node.schedule("committed", "", ZERO);
                node.schedule("withdrawn", "", NEVER);
                assertThat(node.tasks().cancel(QUEUE, "withdrawn")).isFalse();
            });

            redis.restartEmpty();
            eventually().until(() -> begun.size() == 3 && node.part().behind().isEmpty());
            node.awaitSize(0);
            assertThat(begun).extracting(DelayedTask::id).containsExactlyInAnyOrder("a", "b", "committed");
        }
    }

    @Test
    @Tag("full")
    void workerThatLostItsLeaseCannotEndItsSuccessorsRun() {
        CompletableFuture<Boolean> firstMayEnd = new CompletableFuture<>();
        CompletableFuture<Boolean> secondMayEnd = new CompletableFuture<>();
        NodeSettings brief = settings.toBuilder()
                .timeout(Duration.ofSeconds(4))
                .leaseTime(Duration.ofSeconds(5))
                .build();
        try (TaskNode cutOff = TaskNode.worker(
                brief, redis.newConnectionFactory(proxy), QUICK, task -> begun.add(task) && firstMayEnd.get())) {
            cutOff.schedule("a", "", ZERO);
            eventually().until(() -> begun.size() == 1);
            proxy.refuse();
            try (TaskNode other = TaskNode.worker(
                    patient, redis.connectionFactory(), QUICK, task -> begun.add(task) && secondMayEnd.get())) {
                eventually().until(() -> begun.size() == 2);
                firstMayEnd.complete(true);
                eventually().until(() -> cutOff.reading("tasks.buffered") == 1);
                proxy.heal();
                eventually().until(() -> cutOff.reading("tasks.buffered") == 0);

                assertThat(other.part().describe()).containsEntry("size", 1L);
                secondMayEnd.complete(true);
                other.awaitSize(0);
            }
        }
        assertThat(begun).extracting(DelayedTask::attempt).containsExactly(1, 2);
    }
}
