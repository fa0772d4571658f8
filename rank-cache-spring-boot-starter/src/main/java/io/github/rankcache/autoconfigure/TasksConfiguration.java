package io.github.rankcache.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.delay.internal.Queues;
import io.github.rankcache.delay.internal.TaskSettings;
import io.github.rankcache.internal.Node;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.lock.internal.Locks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Defines locks and delayed tasks. */
@Configuration(proxyBeanMethods = false)
class TasksConfiguration {
    /** The last feature to start and the first to stop, since handlers may use all the others. */
    @Bean
    @Order(40)
    Queues rankCacheQueues(Node node, RankCacheProperties properties, HostBeans hostBeans) {
        Map<String, Supplier<DelayedTaskHandler>> promised = hostBeans.all(DelayedTaskHandler.class);
        return new Queues(node, settings(properties.tasks()), () -> {
            Map<String, DelayedTaskHandler> handlers = new LinkedHashMap<>();
            promised.forEach((name, handler) -> handlers.put(name, handler.get()));
            return handlers;
        });
    }

    @Bean
    @ConditionalOnMissingBean
    DelayedTasks rankCacheDelayedTasks(Queues queues) {
        return queues.service();
    }

    @Bean
    @ConditionalOnMissingBean
    LockService rankCacheLockService(Node node) {
        return new Locks(node);
    }

    private static TaskSettings settings(TaskProperties tasks) {
        TaskSettings defaults = TaskSettings.DEFAULTS;
        return new TaskSettings(
                requireNonNullElse(tasks.maxAttempts(), defaults.maxAttempts()),
                requireNonNullElse(tasks.backoff(), defaults.backoff()),
                requireNonNullElse(tasks.maxBackoff(), defaults.maxBackoff()),
                requireNonNullElse(tasks.concurrency(), defaults.concurrency()),
                requireNonNullElse(tasks.maxDead(), defaults.maxDead()),
                requireNonNullElse(tasks.pollInterval(), defaults.pollInterval()));
    }
}
