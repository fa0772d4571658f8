package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The starter is added to an application that was written without it. */
class ExistingApplicationTests {

    private final ApplicationContextRunner named = Hosts.minimal().withPropertyValues("rankcache.namespace=");
    private final ApplicationContextRunner nameless = named.withPropertyValues("spring.application.name=");

    @ParameterizedTest
    @ValueSource(strings = {"", "petclinic"})
    void theDependencyAloneOpensNoConnectionAndStartsNoThread(String name) throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (ServerSocketChannel redis = ServerSocketChannel.open();
                LogCapture log = LogCapture.start()) {
            redis.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            try (ConfigurableApplicationContext context = Hosts.application()
                    .run(
                            "--spring.application.name=" + name,
                            "--rankcache.namespace=",
                            "--spring.data.redis.url=redis://127.0.0.1:"
                                    + redis.socket().getLocalPort())) {
                context.getBean(RankService.class).flush();
                context.getBean(ViewCounter.class).flush();
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> context.getBean(PreloadRegistry.class)
                                .cache("post", String.class)
                                .get(1))
                        .withMessageContaining("None is defined");
                // Boot's Lettuce client has threads of its own, with or without a connection.
                assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .extracting(Thread::getName)
                        .noneMatch(thread -> thread.startsWith("rankcache"));
            }

            assertThat(redis.accept()).isNull();
            assertThat(log.messages()).isEmpty();
        }
    }

    @Test
    void whateverIsKnownToUseRedisNeedsANamespaceAtStartUp() {
        List<ApplicationContextRunner> hosts = List.of(
                nameless.withPropertyValues("rankcache.boards.hot="),
                nameless.withPropertyValues("rankcache.views.post="),
                nameless.withPropertyValues("rankcache.caches.post.handler=posts"),
                nameless.withPropertyValues("rankcache.preload-table=cache_preload"),
                nameless.withBean(Reminders.class),
                nameless.withBean(TakesLocks.class),
                nameless.withBean(SchedulesTasks.class));

        for (ApplicationContextRunner host : hosts) {
            host.run(context -> assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContainingAll("rankcache.namespace", "spring.application.name"));
        }
    }

    @Test
    void aServiceThatIsLookedUpLaterNeedsTheNamespaceWhenItIsUsed() {
        nameless.run(context -> {
            LockService locks = context.getBean(LockService.class);
            DelayedTasks tasks = context.getBean(DelayedTasks.class);
            List<Runnable> uses = List.of(
                    () -> locks.tryLock("a", Duration.ZERO).ifPresent(Lease::close),
                    () -> tasks.schedule("mail", "1", "", Duration.ZERO),
                    () -> tasks.cancel("mail", "1"),
                    () -> tasks.dead("mail", 1));

            uses.forEach(use -> assertThatIllegalArgumentException()
                    .isThrownBy(use::run)
                    .withMessageContainingAll("rankcache.namespace", "spring.application.name"));
        });
    }

    @Test
    void theFirstUseStartsTheNodeOnceAndShutdownStopsIt() {
        ApplicationContextRunner host = named.withPropertyValues(
                "spring.application.name=" + TestRedis.namespace(), "rankcache.timeout=20s", "rankcache.lease-time=1h");
        try (LogCapture log = LogCapture.start()) {
            host.run(context -> {
                assertThat(log.messages()).isEmpty();
                assertThat(context.getBean(LockService.class).tryLock("a", Duration.ZERO))
                        .isPresent();
                assertThat(context.getBean(LockService.class).tryLock("b", Duration.ZERO))
                        .isPresent();
                assertThat(log.messages())
                        .filteredOn(line -> line.startsWith("Started rank-cache"))
                        .hasSize(1);
            });
        }

        // Only a node that was stopped has given its locks back.
        host.run(context -> assertThat(context.getBean(LockService.class).tryLock("a", Duration.ZERO))
                .isPresent());
    }

    @Test
    void startUpStopsWhenCacheableHasMovedToRedisByDefault() {
        ApplicationContextRunner caching = nameless.withConfiguration(
                        AutoConfigurations.of(CacheAutoConfiguration.class))
                .withUserConfiguration(Caching.class);

        caching.run(context -> assertThat(context).getFailure().hasMessageContaining("spring.cache.type"));
        for (ApplicationContextRunner chosen : List.of(
                caching.withPropertyValues("spring.cache.type=simple"),
                caching.withPropertyValues("spring.cache.type=redis"),
                caching.withPropertyValues("spring.cache.redis.time-to-live=1h"),
                caching.withBean(RedisCacheConfiguration.class, RedisCacheConfiguration::defaultCacheConfig),
                caching.withBean(RedisCacheManagerBuilderCustomizer.class, () -> builder -> {}))) {
            chosen.run(context -> assertThat(context).hasSingleBean(CacheManager.class));
        }
    }

    @Nested
    @WebMvcTest(properties = "rankcache.views.post.path=/posts/{id}")
    @ContextConfiguration(classes = Welcome.class)
    class Slice {

        @Test
        void aSliceTestLoadsNothingOfOurs(@Autowired MockMvc mvc, ApplicationContext context) throws Exception {
            mvc.perform(get("/")).andExpect(content().string("Welcome"));

            assertThat(context.getBeanDefinitionNames()).noneMatch(name -> name.startsWith("rankCache"));
        }
    }

    @RestController
    @EnableAutoConfiguration
    static class Welcome {
        @GetMapping("/")
        String page() {
            return "Welcome";
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caching {}

    record TakesLocks(LockService locks) {}

    record SchedulesTasks(DelayedTasks tasks) {}

    static class Reminders implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "reminders";
        }

        @Override
        public void handle(DelayedTask task) {}
    }
}
