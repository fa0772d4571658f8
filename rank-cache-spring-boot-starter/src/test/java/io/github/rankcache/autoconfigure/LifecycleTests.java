package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.MovableClock;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.jdbc.init.DataSourceScriptDatabaseInitializer;
import org.springframework.boot.sql.init.DatabaseInitializationSettings;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class LifecycleTests {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void featuresStartInOrderAfterTheDatabaseAndBeforeServingAndStopInReverse(boolean lazy) {
        List<String> events;
        try (ConfigurableApplicationContext context =
                Hosts.application(Ordered.class).lazyInitialization(lazy).run()) {
            events = context.getBean(Ordered.class).events;
            assertThat(events).containsExactly("migrate", "start first", "start second", "serve");
            events.clear();
        }
        assertThat(events).containsExactly("drain", "stop second", "stop first");
    }

    @Test
    void theNodeHasTheSettingsOfTheProperties() {
        Hosts.minimal()
                .withPropertyValues(
                        "rankcache.namespace=shop",
                        "rankcache.zone=Asia/Shanghai",
                        "rankcache.flush-interval=1s",
                        "rankcache.timeout=3s",
                        "rankcache.max-buffered=4",
                        "rankcache.startup-timeout=5s",
                        "rankcache.lease-time=6s")
                .run(context -> assertThat(context.getBean(Node.class).settings())
                        .isEqualTo(NodeSettings.builder("shop")
                                .zone(ZoneId.of("Asia/Shanghai"))
                                .flushInterval(Duration.ofSeconds(1))
                                .timeout(Duration.ofSeconds(3))
                                .maxBuffered(4)
                                .startupTimeout(Duration.ofSeconds(5))
                                .leaseTime(Duration.ofSeconds(6))
                                .build()));
    }

    @Test
    void theApplicationNameIsEnough() {
        Hosts.minimal()
                .withPropertyValues(
                        "spring.application.name=blog",
                        "rankcache.namespace=",
                        "rankcache.timeout=",
                        "rankcache.lease-time=")
                .run(context -> assertThat(context.getBean(Node.class).settings())
                        .isEqualTo(NodeSettings.builder("blog").build()));
    }

    @Test
    void startUpStopsWithoutANamespace() {
        Hosts.minimal()
                .withPropertyValues("spring.application.name=", "rankcache.views.post=")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("rankcache.namespace", "spring.application.name"));
    }

    @Test
    void timeComesFromTheHostsOnlyClock() {
        Clock clock = MovableClock.at("2024-03-01T12:00:00Z");
        Hosts.minimal()
                .withBean("one", Clock.class, () -> clock)
                .run(context -> assertThat(context.getBean(Node.class).clock()).isSameAs(clock))
                .withBean("other", Clock.class, () -> MovableClock.at("2001-01-01T00:00:00Z"))
                .run(context -> assertThat(context.getBean(Node.class).clock()).isEqualTo(Clock.systemUTC()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FALSE", "off"})
    void falseMayBeSpeltInOtherWays(String no) {
        Hosts.minimal()
                .withPropertyValues("rankcache.enabled=" + no)
                .run(context -> assertThat(context).doesNotHaveBean(Node.class));
    }

    @Test
    void disabledDefinesNoBeans() {
        try (ConfigurableApplicationContext context =
                Hosts.application().run("--rankcache.enabled=false ", "--rankcache.zone=nowhere")) {
            assertThat(context.getBeanDefinitionNames()).noneMatch(name -> name.contains("ankCache"));
        }
    }

    @Test
    void aTypoInEnabledDoesNotSwitchTheLibraryOff() {
        Hosts.minimal()
                .withPropertyValues("rankcache.enabled=ture")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("rankcache.enabled: \"ture\" is neither true nor false"));
    }

    @Configuration(proxyBeanMethods = false)
    static class Ordered {
        final List<String> events = new CopyOnWriteArrayList<>();

        @Bean
        @Order(2)
        Feature second() {
            return new Recorded("second", events);
        }

        @Bean
        @Order(1)
        Feature first() {
            return new Recorded("first", events);
        }

        @Bean
        DataSourceScriptDatabaseInitializer migration() {
            return new DataSourceScriptDatabaseInitializer(
                    new DriverManagerDataSource(), new DatabaseInitializationSettings()) {
                @Override
                public boolean initializeDatabase() {
                    return events.add("migrate");
                }
            };
        }

        /** Has the phase of Spring's executors, which start before the web server and stop after it. */
        @Bean
        SmartLifecycle server() {
            return new SmartLifecycle() {
                @Override
                public void start() {
                    events.add("serve");
                }

                @Override
                public void stop() {
                    events.add("drain");
                }

                @Override
                public boolean isRunning() {
                    return events.contains("serve") || events.isEmpty();
                }

                @Override
                public int getPhase() {
                    return Integer.MAX_VALUE / 2;
                }
            };
        }
    }

    private record Recorded(String name, List<String> events) implements Feature {
        @Override
        public CompletableFuture<Void> start() {
            events.add("start " + name);
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public void stop() {
            events.add("stop " + name);
        }

        @Override
        public List<Monitored> monitored() {
            return List.of();
        }
    }
}
