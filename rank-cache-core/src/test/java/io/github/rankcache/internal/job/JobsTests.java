package io.github.rankcache.internal.job;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.TestNodes;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestRedis;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.util.function.ThrowingSupplier;

class JobsTests {
    private static final Duration NEVER = Duration.ofDays(1);

    @RegisterExtension
    final TestNodes nodes = new TestNodes();

    private final Set<Thread> threadsBefore = ourThreads();
    private final String namespace = TestRedis.namespace();
    private final Activity activity = new Activity(Clock.systemUTC());
    private final CompletableFuture<Boolean> release = new CompletableFuture<>();
    private Node node;

    @BeforeEach
    void start() {
        startNode(Duration.ofMinutes(1));
    }

    private void startNode(Duration shutdownTimeout) {
        node = nodes.start(
                NodeSettings.builder(namespace).timeout(Duration.ofSeconds(10)).shutdownTimeout(shutdownTimeout),
                TestRedis.shared().connectionFactory());
    }

    /** For a step that shutdown has to wait out. */
    private void restartWithABriefShutdown() {
        node.stop();
        startNode(Duration.ofSeconds(6));
    }

    @AfterEach
    void releaseJobs() {
        release.complete(true);
    }

    private static Set<Thread> ourThreads() {
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !thread.getName().startsWith("rankcache-"));
        return threads;
    }

    private Set<Thread> newThreads() {
        Set<Thread> threads = ourThreads();
        threads.removeAll(threadsBefore);
        return threads;
    }

    private void start(Duration interval, ExclusiveJob.Step step) {
        var unused =
                node.jobs().exclusive("Working", "test:work", activity, step).start(interval);
    }

    @Test
    void hundredsOfJobsShareAFewThreads() {
        for (int i = 0; i < 300; i++) {
            start(Duration.ofMillis(20), run -> true);
        }
        eventually().until(() -> activity.runs() > 3000);
        assertThat(newThreads()).hasSizeLessThanOrEqualTo(20);
    }

    @Test
    void slowJobsDoNotHoldUpOthers() {
        for (int i = 0; i < 10; i++) {
            start(NEVER, run -> release.join());
        }
        start(NEVER, run -> true);
        eventually().until(() -> activity.runs() == 1);
    }

    @Test
    void shutdownEndsEveryStepAndThreadAndTheNodeCanStartAgain() {
        restartWithABriefShutdown();
        AtomicInteger begun = new AtomicInteger();
        start(Duration.ofMillis(1), run -> true);
        start(NEVER, run -> {
            run.awaitLease();
            begun.incrementAndGet();
            run.pause(NEVER);
            return true;
        });
        start(
                NEVER,
                run -> ThrowingSupplier.of(() -> {
                            begun.incrementAndGet();
                            new CountDownLatch(1).await();
                            return true;
                        })
                        .get());
        eventually().until(() -> begun.get() == 2);

        node.stop();
        // Sooner than an idle thread would end by itself.
        eventually().atMost(Duration.ofSeconds(4)).until(() -> newThreads().isEmpty());
        assertThat(activity.failures()).isZero();

        long runs = activity.runs();
        node.start(List.of());
        start(NEVER, JobRun::tryLease);
        eventually().until(() -> activity.runs() == runs + 1);
    }

    @Test
    @Tag("full")
    void shutdownLeavesBehindAStepThatIgnoresInterruptionAndFreesItsLease() {
        restartWithABriefShutdown();
        AtomicInteger begun = new AtomicInteger();
        start(NEVER, run -> run.tryLease() && begun.incrementAndGet() > 0 && release.join());
        eventually().until(() -> begun.get() == 1);

        try (LogCapture log = LogCapture.start()) {
            node.stop();
            assertThat(log.warnings()).anyMatch(line -> line.contains("Abandoning thread rankcache-job-"));
        }
        node.start(List.of());
        assertThat(node.leases().tryAcquire("test:work")).isPresent();
    }

    @Test
    @Tag("full")
    void releasingAllLeasesWaitsForOneThatAnotherThreadIsFreeing() {
        TestRedis server = nodes.closeLater(TestRedis.start());
        FaultyProxy proxy = nodes.closeLater(FaultyProxy.to(server.port()));
        NodeSettings.Builder settings = NodeSettings.builder(namespace).timeout(Duration.ofSeconds(20));
        Leases far = nodes.start(settings, server.newConnectionFactory(proxy)).leases();
        Leases near = nodes.start(settings, server.connectionFactory()).leases();
        Thread freeing = new Thread(far.tryAcquire("test:work").orElseThrow()::close);
        proxy.delay(Duration.ofMillis(600));
        freeing.start();
        eventually().until(() -> freeing.getState() != Thread.State.RUNNABLE);

        far.releaseAll();

        assertThat(near.tryAcquire("test:work")).isPresent();
    }

    @Test
    void shutdownOnAnInterruptedThreadStillWaitsForItsWork() {
        start(Duration.ofMillis(1), run -> true);

        try (LogCapture log = LogCapture.start()) {
            Thread.currentThread().interrupt();
            node.stop();
            assertThat(Thread.interrupted()).isTrue();
            assertThat(log.warnings()).isEmpty();
        }
        assertThat(newThreads()).isEmpty();
    }

    @Test
    void ourThreadsInheritNothingFromTheCallerThatStartsThem() {
        InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
        tenant.set("acme");
        assertThat(node.jobs().submit(() -> String.valueOf(tenant.get())).join())
                .isEqualTo("null");
    }

    @Test
    void theWatcherReportsChangesOfTheWatchedFieldsOnly() {
        var hashes = TestRedis.shared().template().<String, String>opsForHash();
        List<String> changed = new CopyOnWriteArrayList<>();
        for (String name : List.of("a", "b")) {
            hashes.put(namespace + name, "version", "1");
            node.watcher().watch(namespace + name, List.of("wanted", "version"), () -> changed.add(name));
        }
        eventually().untilAsserted(() -> assertThat(changed).containsExactly("a", "b"));

        hashes.put(namespace + "a", "other", "1");
        TestRedis.shared().template().delete(namespace + "b");
        eventually().untilAsserted(() -> assertThat(changed).containsExactly("a", "b", "b"));
    }
}
