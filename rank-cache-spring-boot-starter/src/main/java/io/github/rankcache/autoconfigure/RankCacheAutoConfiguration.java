package io.github.rankcache.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.autoconfigure.internal.OnEnabledCondition;
import io.github.rankcache.autoconfigure.internal.StrictBinder;
import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.NodeSettings;
import java.time.Clock;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Sets up boards, view counters, caches, locks and delayed tasks on the host's Redis connection factory. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
        })
@Conditional(OnEnabledCondition.class)
@Import({
    CachesConfiguration.class,
    BoardsConfiguration.class,
    ViewsConfiguration.class,
    TasksConfiguration.class,
    FreeMarkerConfiguration.class
})
public final class RankCacheAutoConfiguration {

    RankCacheAutoConfiguration() {}

    @Bean
    RankCacheProperties rankCacheProperties(ConfigurableEnvironment environment) {
        return new StrictBinder(environment).bind(RankCacheProperties.PREFIX, RankCacheProperties.class);
    }

    @Bean
    HostBeans rankCacheHostBeans(ListableBeanFactory beans, RankCacheProperties properties) {
        return new HostBeans(beans, properties.dataSource());
    }

    @Bean
    Node rankCacheNode(
            RankCacheProperties properties,
            Environment environment,
            RedisConnectionFactory connections,
            ObjectProvider<Clock> clock,
            HostBeans hostBeans) {
        NodeSettings settings = new NodeSettings(
                namespace(properties, environment),
                requireNonNullElse(properties.zone(), NodeSettings.DEFAULT_ZONE),
                requireNonNullElse(properties.flushInterval(), NodeSettings.DEFAULT_FLUSH_INTERVAL),
                requireNonNullElse(properties.timeout(), NodeSettings.DEFAULT_TIMEOUT),
                requireNonNullElse(properties.maxBuffered(), NodeSettings.DEFAULT_MAX_BUFFERED),
                requireNonNullElse(properties.startupTimeout(), NodeSettings.DEFAULT_STARTUP_TIMEOUT),
                requireNonNullElse(properties.leaseTime(), NodeSettings.DEFAULT_LEASE_TIME));
        return new Node(settings, connections, clock.getIfUnique(Clock::systemUTC), hostBeans.readOnlyTransactions());
    }

    @Bean
    NodeStatus rankCacheStatus(Node node) {
        return new NodeStatus(node);
    }

    /** Only this bean waits for the database, so that a migration may itself depend on our services. */
    @Bean
    @DependsOnDatabaseInitialization
    NodeLifecycle rankCacheLifecycle(NodeStatus status, ObjectProvider<Feature> features, HostBeans hostBeans) {
        return new NodeLifecycle(status, features.orderedStream().toList(), hostBeans);
    }

    private static String namespace(RankCacheProperties properties, Environment environment) {
        String namespace = requireNonNullElse(
                properties.namespace(),
                environment.getProperty("spring.application.name", "").strip());
        if (namespace.isEmpty()) {
            throw new InvalidSettingException(
                    "rankcache.namespace",
                    "It is not set, and neither is spring.application.name.",
                    "Set one of them. It starts every Redis key, and applications with the same one share their data.");
        }
        return namespace;
    }
}
