package io.github.rankcache.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.autoconfigure.internal.OnEnabledCondition;
import io.github.rankcache.autoconfigure.internal.StrictBinder;
import io.github.rankcache.cache.internal.Caches;
import io.github.rankcache.counter.internal.source.Ledger;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.SameDatabaseCheck;
import io.github.rankcache.internal.settings.NodeSettings;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Sets up boards, counters, caches, locks and delayed tasks on the host's Redis connection factory. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
        })
@Conditional(OnEnabledCondition.class)
@Import({
    CachesConfiguration.class,
    BoardsConfiguration.class,
    CountersConfiguration.class,
    RequestCountingConfiguration.class,
    TasksConfiguration.class,
    FreeMarkerConfiguration.class
})
public final class RankCacheAutoConfiguration {

    RankCacheAutoConfiguration() {}

    @Bean
    RankCacheProperties rankCacheProperties(Environment environment) {
        return StrictBinder.bind(environment, RankCacheProperties.PREFIX, RankCacheProperties.class);
    }

    @Bean
    HostBeans rankCacheHostBeans(ListableBeanFactory beans, RankCacheProperties properties) {
        return new HostBeans(beans, properties.dataSource());
    }

    @Bean
    RedisDemand rankCacheRedisDemand(RankCacheProperties properties, Environment environment, HostBeans hostBeans) {
        String namespace = requireNonNullElse(
                properties.namespace(),
                environment.getProperty("spring.application.name", "").strip());
        RedisDemand demand = new RedisDemand(namespace.isEmpty() ? null : namespace);
        if (properties.namespace() != null
                || properties.preloadTable() != null
                || !properties.boards().isEmpty()
                || !properties.views().isEmpty()
                || !properties.counters().isEmpty()
                || !properties.caches().isEmpty()
                || !hostBeans.namesOf(DelayedTaskHandler.class).isEmpty()) {
            demand.need();
        }
        return demand;
    }

    @Bean
    Node rankCacheNode(
            RankCacheProperties properties,
            RedisDemand demand,
            RedisConnectionFactory connections,
            ObjectProvider<Clock> clock,
            Environment environment,
            HostBeans hostBeans) {
        NodeSettings settings = NodeSettings.builder(demand.namespace())
                .zone(properties.zone())
                .firstDayOfWeek(properties.firstDayOfWeek())
                .flushInterval(properties.flushInterval())
                .timeout(properties.timeout())
                .maxBuffered(properties.maxBuffered())
                .maxConnections(properties.maxConnections())
                .startupTimeout(properties.startupTimeout())
                .shutdownTimeout(properties.shutdownTimeout())
                .leaseTime(properties.leaseTime())
                .allowEviction(properties.allowEviction())
                .followInterval(properties.followInterval())
                .followBudget(
                        properties.followBudget() == null ? null : NodeSettings.parseBudget(properties.followBudget()))
                .sqlZone(properties.sqlZone() != null ? properties.sqlZone() : HostMappers.hibernateZone(environment))
                .build();
        Clock given = clock.getIfUnique(Clock::systemUTC);
        // A test's mock has no time to give at start-up.
        return new Node(settings, connections, given.instant() == null ? Clock.systemUTC() : given, hostBeans.calls());
    }

    @Bean
    @Order(0)
    SameDatabaseCheck rankCacheSameDatabaseCheck(Node node, HostBeans hostBeans, Caches caches) {
        String namespace = node.settings().namespace();
        return new SameDatabaseCheck(node, () -> {
            caches.define();
            List<SameDatabaseCheck.Entry> entries = new ArrayList<>();
            hostBeans
                    .dataSourcesInUse()
                    .forEach((property, dataSource) -> entries.add(new SameDatabaseCheck.Entry(
                            property.replaceAll("\\.data-source$|[-_]", "").toLowerCase(Locale.ROOT),
                            dataSource,
                            database -> property.matches("rankcache\\.(views|counters)\\..*")
                                    ? Ledger.digest(database, namespace)
                                    : "")));
            return entries;
        });
    }

    @Bean
    NodeStatus rankCacheStatus(Node node) {
        return new NodeStatus(node);
    }

    /** Only this bean waits for the database, so that a migration may itself depend on our services. */
    @Bean
    @DependsOnDatabaseInitialization
    SmartLifecycle rankCacheLifecycle(
            NodeStatus status,
            ObjectProvider<Feature> features,
            HostBeans hostBeans,
            RedisDemand demand,
            ConfigurableListableBeanFactory beans) {
        return new NodeLifecycle(status, features.orderedStream().toList(), hostBeans, demand, beans);
    }

    @Bean
    SpringCacheCheck rankCacheSpringCacheCheck(ListableBeanFactory beans, Environment environment) {
        return new SpringCacheCheck(beans, environment);
    }
}
