package io.github.rankcache.delay;

import static io.github.rankcache.delay.TaskNode.NEVER;
import static io.github.rankcache.delay.TaskNode.QUEUE;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.delay.internal.TaskSettings;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The workers are other processes. */
@Tag("full")
class TaskProcessTests {
    private static final NodeSettings SETTINGS =
            NodeSettings.builder("app").timeout(Duration.ofSeconds(30)).build();
    private static final TaskSettings ONE_ATTEMPT = new TaskSettings(1, NEVER, NEVER, 8, 5, Duration.ofMillis(100));

    private final TestRedis redis = TestRedis.start();
    private final TaskNode producer = TaskNode.producer(SETTINGS, redis.connectionFactory());
    private final List<ChildJvm> workers = new ArrayList<>();

    /** Prints each run. A task's payload is "hang", or the earliest millisecond at which it may run. */
    static final class Worker {
        public static void main(String[] args) throws IOException {
            LettuceConnectionFactory redis = new LettuceConnectionFactory("127.0.0.1", Integer.parseInt(args[0]));
            redis.start();
            TaskNode node = TaskNode.worker(
                    SETTINGS.toBuilder().leaseTime(Duration.parse(args[1])).build(), redis, ONE_ATTEMPT, task -> {
                        boolean hangs = task.payload().equals("hang");
                        boolean early = !hangs && System.currentTimeMillis() < Long.parseLong(task.payload());
                        System.out.println("ran " + task.id() + " attempt " + task.attempt() + (early ? " early" : ""));
                        return hangs && new CompletableFuture<Boolean>().get();
                    });
            System.out.println("ready");
            System.in.readAllBytes();
            node.close();
        }
    }

    @AfterEach
    void stop() {
        workers.forEach(ChildJvm::close);
        producer.close();
        redis.close();
    }

    private ChildJvm startWorker(Duration leaseTime) {
        ChildJvm worker = ChildJvm.start(Worker.class, Integer.toString(redis.port()), leaseTime.toString());
        workers.add(worker);
        return worker;
    }

    private static List<String> runs(ChildJvm worker) {
        return worker.lines().stream().filter(line -> line.startsWith("ran ")).toList();
    }

    @Test
    void killedWorkersTaskRunsElsewhereUntilItHasKilledTooMany() {
        producer.schedule("a", "hang", Duration.ZERO);
        for (int attempt = 1; attempt <= 2; attempt++) {
            ChildJvm worker = startWorker(Duration.ofSeconds(5));
            assertThat(worker.awaitLine("ran ")).isEqualTo("ran a attempt " + attempt);
            worker.kill();
        }

        try (TaskNode last = TaskNode.worker(SETTINGS, redis.connectionFactory(), ONE_ATTEMPT, task -> task)) {
            eventually().until(() -> last.reading("tasks.given.up") == 1);
            assertThat(last.tasks().dead(QUEUE, 10)).containsExactly(new DelayedTask("a", "hang", 2));
        }
    }

    @Test
    void tenThousandTasksOnThreeNodesEachRunOnceAndNoneEarly() {
        IntStream.range(0, 3).forEach(i -> startWorker(Duration.ofMinutes(1)));
        workers.forEach(worker -> worker.awaitLine("ready"));
        int[] delays = new Random(1).ints(10_000, 0, 2_000).toArray();
        IntStream.range(0, 8)
                .mapToObj(first -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = first; i < delays.length; i += 8) {
                                String earliest = Long.toString(System.currentTimeMillis() + delays[i]);
                                producer.schedule("t" + i, earliest, Duration.ofMillis(delays[i]));
                            }
                        },
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        producer.awaitSize(0);
        workers.forEach(ChildJvm::terminate);

        assertThat(workers).allSatisfy(worker -> assertThat(runs(worker)).isNotEmpty());
        assertThat(workers.stream()
                        .flatMap(worker -> runs(worker).stream())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, delays.length)
                        .mapToObj(i -> "ran t" + i + " attempt 1")
                        .sorted()
                        .toList());
    }
}
