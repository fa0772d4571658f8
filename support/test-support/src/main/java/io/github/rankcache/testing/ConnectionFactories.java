package io.github.rankcache.testing;

import io.github.rankcache.testing.RedisStack.Driver;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Makes started connection factories for one driver, and closes them together. */
final class ConnectionFactories {

    /** One set of threads for the JVM. The short delay spares the tests' own commands Lettuce's back-off. */
    private static final ClientResources LETTUCE_THREADS = ClientResources.builder()
            .reconnectDelay(Delay.constant(Duration.ofMillis(50)))
            .build();

    private final Driver driver;
    private final List<Runnable> closers = new ArrayList<>();

    ConnectionFactories(Driver driver) {
        this.driver = driver;
    }

    synchronized RedisConnectionFactory create(RedisConfiguration servers) {
        if (driver == Driver.JEDIS) {
            JedisConnectionFactory factory = jedis(servers);
            factory.afterPropertiesSet();
            closers.add(factory::destroy);
            return factory;
        }
        LettuceConnectionFactory factory = new LettuceConnectionFactory(
                servers,
                LettuceClientConfiguration.builder()
                        .clientResources(LETTUCE_THREADS)
                        .shutdownTimeout(Duration.ZERO)
                        .build());
        factory.afterPropertiesSet();
        closers.add(factory::destroy);
        return factory;
    }

    synchronized void close() {
        closers.forEach(Runnable::run);
        closers.clear();
    }

    private static JedisConnectionFactory jedis(RedisConfiguration servers) {
        JedisClientConfiguration client = JedisClientConfiguration.builder()
                .readTimeout(Duration.ofMinutes(1))
                .usePooling()
                .build();
        if (servers instanceof RedisClusterConfiguration cluster) {
            return new JedisConnectionFactory(cluster, client);
        }
        if (servers instanceof RedisSentinelConfiguration sentinel) {
            return new JedisConnectionFactory(sentinel, client);
        }
        return new JedisConnectionFactory((RedisStandaloneConfiguration) servers, client);
    }
}
