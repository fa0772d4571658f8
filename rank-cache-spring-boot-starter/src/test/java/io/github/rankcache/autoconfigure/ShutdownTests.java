package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.internal.Node;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

class ShutdownTests {
    private static final int TASKS = 8;

    private final String namespace = TestRedis.namespace();
    private final ApplicationContextRunner host = Hosts.minimal()
            .withPropertyValues(
                    "rankcache.namespace=" + namespace, "rankcache.boards.hot.windows=all", "rankcache.views.page=");

    @Test
    void workThatBootsExecutorFinishesIsKept() {
        closesWithWorkQueuedOn(host.withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
                .withPropertyValues(
                        "spring.task.execution.pool.core-size=1",
                        "spring.task.execution.shutdown.await-termination=true",
                        "spring.task.execution.shutdown.await-termination-period=30s"));
    }

    @Test
    void workThatAPlainPoolFinishesIsKept() {
        closesWithWorkQueuedOn(
                host.withBean("applicationTaskExecutor", ExecutorService.class, () -> Executors.newFixedThreadPool(1)));
    }

    @Test
    void workOnThreadsOfItsOwnIsKept() {
        closesWithWorkQueuedOn(host.withBean("applicationTaskExecutor", SimpleAsyncTaskExecutor.class, () -> {
            SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor();
            executor.setTaskTerminationTimeout(30_000);
            return executor;
        }));
    }

    private void closesWithWorkQueuedOn(ApplicationContextRunner withExecutor) {
        withExecutor.run(context -> {
            Board hot = context.getBean(RankService.class).board("hot");
            Views pages = context.getBean(ViewCounter.class).views("page");
            DelayedTasks tasks = context.getBean(DelayedTasks.class);
            Node node = context.getBean(Node.class);
            Thread closing = Thread.currentThread();
            for (int task = 0; task < TASKS; task++) {
                String id = "task" + task;
                context.getBean("applicationTaskExecutor", Executor.class).execute(() -> {
                    eventually().until(() -> node.redis().isClosed() || waitsForExecutors(closing));
                    hot.add(1, 1);
                    pages.record(1);
                    tasks.schedule("later", id, "", Duration.ofDays(1));
                });
            }
        });

        host.run(context -> {
            assertThat(context.getBean(RankService.class).board("hot").top(1))
                    .extracting(RankEntry::score)
                    .containsExactly((double) TASKS);
            assertThat(context.getBean(ViewCounter.class).views("page").count(1))
                    .isEqualTo(TASKS);
        });
        assertThat(TestRedis.shared().template().opsForZSet().size(namespace + ":tasks:{later}:due"))
                .isEqualTo(TASKS);
    }

    private static boolean waitsForExecutors(Thread closing) {
        return Stream.of(closing.getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".HostExecutors"));
    }

    @Test
    void aCallThatComesTooLateThrowsUntilTheApplicationStartsAgain() {
        host.run(context -> {
            Board hot = context.getBean(RankService.class).board("hot");
            Views pages = context.getBean(ViewCounter.class).views("page");
            DelayedTasks tasks = context.getBean(DelayedTasks.class);

            context.stop();

            assertThat(List.<Runnable>of(
                            () -> hot.add(1, 1),
                            () -> hot.remove(1),
                            () -> pages.record(1),
                            () -> tasks.schedule("later", "id", "", Duration.ZERO),
                            () -> tasks.cancel("later", "id")))
                    .allSatisfy(call -> assertThatThrownBy(call::run)
                            .isInstanceOf(RankCacheException.class)
                            .hasMessageContaining("has stopped"));
            context.start();
            hot.add(1, 1);
            assertThat(hot.top(1)).extracting(RankEntry::score).containsExactly(1.0);
        });
    }
}
