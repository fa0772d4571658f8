package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisConnectionFactory;

class TasksConfigurationTests {
    private final ApplicationContextRunner host = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(RankCacheAutoConfiguration.class))
            .withBean(RedisConnectionFactory.class, TestRedis.shared()::newConnectionFactory)
            .withPropertyValues(
                    "rankcache.namespace=" + TestRedis.namespace(), "rankcache.timeout=30s", "rankcache.lease-time=1m");

    /** Passes the first task on to a second, which always fails. */
    record Relay(DelayedTasks tasks) implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "relay";
        }

        @Override
        public void handle(DelayedTask task) {
            if (!task.id().equals("first")) {
                fail("The line is down");
            }
            tasks.schedule(queue(), "second", task.payload(), Duration.ZERO);
        }
    }

    @Test
    void handlerBeanMayUseTheServiceAndRunsByTheProperties() {
        host.withBean(Relay.class)
                .withPropertyValues("rankcache.tasks.max-attempts=2", "rankcache.tasks.backoff=10ms")
                .run(context -> {
                    DelayedTasks tasks = context.getBean(DelayedTasks.class);
                    tasks.schedule("relay", "first", "hello", Duration.ZERO);

                    eventually()
                            .untilAsserted(() -> assertThat(tasks.dead("relay", 10))
                                    .containsExactly(new DelayedTask("second", "hello", 2)));
                });
    }

    @Test
    void wrongSettingStopsStartUp() {
        host.withPropertyValues("rankcache.tasks.concurrency=0")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("rankcache.tasks.concurrency"));
    }

    @Test
    void lockServiceNeedsNoSettingAndYieldsToTheHosts() {
        host.run(context -> assertThat(context.getBean(LockService.class).tryLock("report", Duration.ZERO))
                .isPresent());

        LockService own = (name, wait) -> Optional.empty();
        host.withBean(LockService.class, () -> own)
                .run(context -> assertThat(context).getBean(LockService.class).isSameAs(own));
    }
}
