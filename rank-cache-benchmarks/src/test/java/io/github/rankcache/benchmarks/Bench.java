package io.github.rankcache.benchmarks;

import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Clients of the one Redis that a run uses, each with its default settings. It starts empty. */
final class Bench implements AutoCloseable {
    static final String PORT = "bench.redis.port";

    final int port = Integer.getInteger(PORT);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private final Map<String, Object> beans = new HashMap<>();
    private final StringRedisTemplate template;

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({DataRedisAutoConfiguration.class, RankCacheAutoConfiguration.class})
    static class Host {}

    Bench() {
        template = start("rankcache.enabled=false").getBean(StringRedisTemplate.class);
        flushAll();
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    void flushAll() {
        template.execute((RedisCallback<Object>) connection -> {
            connection.serverCommands().flushAll();
            return null;
        });
    }

    StringRedisTemplate template() {
        return template;
    }

    RedissonClient redisson() {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
        RedissonClient client = Redisson.create(config);
        closing(client::shutdown);
        return client;
    }

    Bench with(String name, Object bean) {
        beans.put(name, bean);
        return this;
    }

    /** Starts an application with the starter, the beans given so far, and these properties. */
    ConfigurableApplicationContext start(String... properties) {
        ApplicationContextInitializer<GenericApplicationContext> register =
                context -> beans.forEach(context.getBeanFactory()::registerSingleton);
        return closing(new SpringApplicationBuilder(Host.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(register)
                // The sample's application.yml is on the class path too.
                .properties(
                        "spring.config.name=none",
                        "spring.application.name=bench",
                        "spring.data.redis.port=" + port,
                        "logging.level.root=warn")
                .properties(properties)
                .run());
    }

    @Override
    public void close() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
