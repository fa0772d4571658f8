package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.actuate.RankCacheActuatorAutoConfiguration;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.JdkSerializationRedisSerializer;
import org.springframework.scheduling.TaskScheduler;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class GuestTests {
    @Test
    void theHostsTemplateMapperAndCacheManagerAreNeitherChangedNorUsed() {
        RedisTemplate<Object, Object> template = new RedisTemplate<>();
        template.setConnectionFactory(TestRedis.shared().connectionFactory());
        ObjectMapper mapper = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE)
                .build();
        CacheManager cacheManager = new ConcurrentMapCacheManager();
        String namespace = TestRedis.namespace();

        try (Database database = Hosts.blog()) {
            Hosts.withSql(TestRedis.shared(), database)
                    .withBean("redisTemplate", RedisTemplate.class, () -> template)
                    .withBean(ObjectMapper.class, () -> mapper)
                    .withBean(CacheManager.class, () -> cacheManager)
                    .withPropertyValues(
                            "rankcache.namespace=" + namespace,
                            "rankcache.caches.post.query=select id, title from post")
                    .run(context -> {
                        assertThat(context.getBean(PreloadRegistry.class)
                                        .cache("post", Post.class)
                                        .get(1))
                                .contains(new Post(1, "One"));
                        assertThat(TestRedis.shared().template().opsForValue().get(namespace + ":cache:post:1"))
                                .isEqualTo("{\"id\":1,\"title\":\"One\"}");

                        assertThat(context.getBean("redisTemplate")).isSameAs(template);
                        assertThat(List.of(template.getKeySerializer(), template.getValueSerializer()))
                                .hasOnlyElementsOfType(JdkSerializationRedisSerializer.class);
                        template.opsForValue().set(namespace, Map.of("a", 1));
                        assertThat(template.opsForValue().get(namespace)).isEqualTo(Map.of("a", 1));
                        assertThat(context.getBean(ObjectMapper.class).writeValueAsString(new Post(1, "One")))
                                .isEqualTo("{\"Id\":1,\"Title\":\"One\"}");
                        assertThat(context.getBean(CacheManager.class).getCacheNames())
                                .isEmpty();
                    });
        }
    }

    @Test
    void everyBeanThatItAddsIsNamedAfterItAndIsOfNoTypeThatHostsInject() {
        String exposed = "--management.endpoints.web.exposure.include=*";
        try (ConfigurableApplicationContext without = Hosts.application().run(exposed, "--rankcache.enabled=false");
                ConfigurableApplicationContext with = Hosts.application().run(exposed)) {
            ConfigurableListableBeanFactory beans = with.getBeanFactory();
            List<String> added = Stream.of(beans.getBeanDefinitionNames())
                    .filter(name -> !without.containsBean(name))
                    .toList();

            assertThat(added)
                    .contains("rankCacheRankService", "rankCacheEndpoint", "rankCacheHealthIndicator")
                    .allMatch(name -> name.startsWith("rankCache") || name.matches("io\\.github\\.rankcache\\..+"));
            assertThat(Stream.of(
                                    RedisTemplate.class,
                                    CacheManager.class,
                                    ObjectMapper.class,
                                    Clock.class,
                                    Executor.class,
                                    TaskScheduler.class)
                            .flatMap(type -> Stream.of(beans.getBeanNamesForType(type))))
                    .isNotEmpty()
                    .doesNotContainAnyElementsOf(added);
            assertThat(beans.getBeanDefinitionNames()).containsAll(List.of(without.getBeanDefinitionNames()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RankService.class,
                ViewCounter.class,
                PreloadRegistry.class,
                LockService.class,
                DelayedTasks.class
            })
    <T> void eachServiceYieldsToTheHosts(Class<T> service) {
        T own = service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> method.invoke(service, arguments)));
        Hosts.minimal()
                .run(context -> assertThat(context).hasSingleBean(service))
                .withBean("own", service, () -> own)
                .run(context -> assertThat(context).getBean(service).isSameAs(own));
    }

    @Test
    void aHostMayHaveAnUnrelatedBeanNamedRankService() {
        Hosts.minimal()
                .withBean("rankService", String.class, () -> "the host's")
                .run(context -> assertThat(context).hasSingleBean(RankService.class));
    }

    @Test
    void freeMarkerMicrometerAndActuatorAreOptional() {
        Hosts.minimal()
                .withConfiguration(AutoConfigurations.of(RankCacheActuatorAutoConfiguration.class))
                .withClassLoader(new FilteredClassLoader(
                        "freemarker",
                        "io.micrometer.core",
                        "org.springframework.boot.actuate",
                        "org.springframework.boot.health"))
                .run(context -> assertThat(context.getBeanDefinitionNames())
                        .contains("rankCacheRankService")
                        .doesNotContain(
                                "rankCacheHots", "rankCacheMeters", "rankCacheEndpoint", "rankCacheHealthIndicator"));
    }

    record Post(long id, String title) {}
}
