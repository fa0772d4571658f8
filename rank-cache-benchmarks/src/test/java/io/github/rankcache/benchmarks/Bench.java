package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;

import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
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
import org.springframework.util.function.ThrowingConsumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;

/** One measurement's Redis, and what it connects to it. Every client has its default settings. */
final class Bench implements AutoCloseable {
    /** It is about noon here, so that no window rolls over during a run. */
    @SuppressWarnings("TimeInStaticInitializer") // Each measurement has a JVM of its own.
    static final ZoneOffset ZONE =
            ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private final Map<String, Object> beans = new HashMap<>();
    private final List<Class<?>> beanClasses = new ArrayList<>();

    final int port = closing(TestRedis.start("--slowlog-log-slower-than", "-1")).port();

    /** For one thread. */
    final Jedis redis = closing(connect());

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({DataRedisAutoConfiguration.class, RankCacheAutoConfiguration.class})
    static class Host {}

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    Jedis connect() {
        return new Jedis(
                "127.0.0.1",
                port,
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .timeoutMillis(120_000)
                        .build());
    }

    /** Returns a new database, which is also the {@code DataSource} of the applications that start from now on. */
    Database postgres() {
        Database database = closing(TestDatabase.POSTGRESQL.create());
        with("dataSource", database.dataSource());
        return database;
    }

    RedissonClient redisson(int redisPort) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://127.0.0.1:" + redisPort);
        RedissonClient client = Redisson.create(config);
        closing(client::shutdown);
        return client;
    }

    Bench with(String name, Object bean) {
        beans.put(name, bean);
        return this;
    }

    Bench with(Class<?> beanClass) {
        beanClasses.add(beanClass);
        return this;
    }

    ConfigurableApplicationContext start(String... properties) {
        return start(List.of(), properties);
    }

    ConfigurableApplicationContext start(List<String> properties, String... more) {
        ApplicationContextInitializer<GenericApplicationContext> register =
                context -> beans.forEach(context.getBeanFactory()::registerSingleton);
        return closing(new SpringApplicationBuilder(Host.class)
                .sources(beanClasses.toArray(Class<?>[]::new))
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(register)
                // The sample's application.yml is on the class path too.
                .properties(
                        "spring.config.name=none",
                        "spring.application.name=bench",
                        "spring.data.redis.port=" + port,
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "rankcache.zone=" + ZONE,
                        "rankcache.startup-timeout=30m",
                        "logging.level.root=warn")
                .properties(properties.toArray(String[]::new))
                .properties(more)
                .run());
    }

    /** Returns the bytes that Redis uses. */
    long memory() {
        awaitFreed();
        return info("used_memory");
    }

    void awaitFreed() {
        eventually().until(() -> info("lazyfree_pending_objects") == 0);
    }

    private long info(String field) {
        return Long.parseLong(redis.info().replaceFirst("(?s).*\\n" + field + ":(\\d+).*", "$1"));
    }

    /** Flushes until Redis has everything, since one flush gives up after {@code timeout}. */
    static void drain(Runnable flush) {
        eventually().ignoreException(RedisUnavailableException.class).until(() -> {
            flush.run();
            return true;
        });
    }

    @Override
    public void close() {
        ThrowingConsumer<AutoCloseable> close = AutoCloseable::close;
        open.forEach(close);
    }
}
