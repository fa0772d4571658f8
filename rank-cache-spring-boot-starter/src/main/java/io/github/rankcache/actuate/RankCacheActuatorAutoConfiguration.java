package io.github.rankcache.actuate;

import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the meters, the health indicator and the endpoint, as far as the host has Micrometer and Actuator. */
@AutoConfiguration(after = RankCacheAutoConfiguration.class)
@ConditionalOnBean(NodeStatus.class)
public final class RankCacheActuatorAutoConfiguration {
    /** Spring Boot's annotation for this is in a different package in each generation. */
    private static final String HEALTH_ENABLED =
            "${management.health.rankcache.enabled:${management.health.defaults.enabled:true}}";

    RankCacheActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Meters {
        @Bean
        MeterBinder rankCacheMeters(NodeStatus status) {
            return new RankCacheMeters(status);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoint {
        @Bean
        @ConditionalOnAvailableEndpoint
        RankCacheEndpoint rankCacheEndpoint(NodeStatus status, BeanFactory services) {
            return new RankCacheEndpoint(status, services);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class Boot4Health {
        @Bean
        @ConditionalOnExpression(HEALTH_ENABLED)
        @ConditionalOnMissingBean(name = "rankCacheHealthIndicator")
        HealthIndicator rankCacheHealthIndicator(NodeStatus status) {
            return () -> {
                Checkup checkup = Checkup.of(status);
                return Health.status(checkup.status())
                        .withDetails(checkup.problems())
                        .build();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
    @ConditionalOnMissingClass("org.springframework.boot.health.contributor.HealthIndicator")
    static class Boot3Health {
        @Bean
        @ConditionalOnExpression(HEALTH_ENABLED)
        @ConditionalOnMissingBean(name = "rankCacheHealthIndicator")
        org.springframework.boot.actuate.health.HealthIndicator rankCacheHealthIndicator(NodeStatus status) {
            return () -> {
                Checkup checkup = Checkup.of(status);
                return org.springframework.boot.actuate.health.Health.status(checkup.status())
                        .withDetails(checkup.problems())
                        .build();
            };
        }
    }
}
