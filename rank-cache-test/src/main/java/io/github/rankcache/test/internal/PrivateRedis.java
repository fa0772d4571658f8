package io.github.rankcache.test.internal;

import io.github.rankcache.localredis.LocalRedis;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Points an application that has no Redis at a private one. The JVM has one such server, and each context a database of
 * its own there, so that even keys outside the namespace are apart.
 */
final class PrivateRedis implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final Log log = LogFactory.getLog(PrivateRedis.class);
    private static final String PREFIX = "spring.data.redis.";
    private static final Set<String> GIVEN =
            Set.of(PREFIX + "host", PREFIX + "port", PREFIX + "database", PREFIX + "url");
    private static final List<String> NAMING_A_SERVER =
            List.of("host", "port", "url", "password", "sentinel", "cluster", "masterreplica", "redisson");

    /** What {@code @ServiceConnection} and Docker Compose define, in Spring Boot 3 and 4. */
    private static final List<String> CONNECTION_DETAILS = List.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

    private static final int DATABASES = 4096;
    private static final AtomicInteger CONTEXTS = new AtomicInteger();
    private static final Supplier<LocalRedis> SERVER = SingletonSupplier.of(PrivateRedis::start)::obtain;

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.getEnvironment().getPropertySources().addFirst(new Address(context));
    }

    private static LocalRedis start() {
        LocalRedis redis = LocalRedis.start("--databases", Integer.toString(DATABASES));
        log.info("rank-cache-test started a private Redis on port " + redis.port() + ". It ends with this JVM.");
        return redis;
    }

    /** Decides when it is asked, since dynamic properties and service connections come after initializers. */
    private static final class Address extends PropertySource<ConfigurableApplicationContext> {
        private final int database = CONTEXTS.getAndIncrement() % DATABASES;

        Address(ConfigurableApplicationContext context) {
            super("rankCachePrivateRedis", context);
        }

        @Override
        public @Nullable Object getProperty(String name) {
            if (!GIVEN.contains(name) || !isWanted()) {
                return null;
            }
            String host = SERVER.get().host();
            int port = SERVER.get().port();
            return Map.of(
                            "host",
                            host,
                            "port",
                            port,
                            "database",
                            database,
                            "url",
                            "redis://" + host + ":" + port + "/" + database)
                    .get(name.substring(PREFIX.length()));
        }

        private boolean isWanted() {
            Binder others =
                    new Binder(ConfigurationPropertySources.from(source.getEnvironment().getPropertySources().stream()
                            .filter(other -> !(other instanceof Address
                                    || ConfigurationPropertySources.isAttachedConfigurationPropertySource(other)))
                            .toList()));
            Boolean chosen = source.getEnvironment().getProperty("rankcache-test.private-redis", Boolean.class);
            return chosen != null
                    ? chosen
                    : NAMING_A_SERVER.stream().noneMatch(name -> isSet(others, PREFIX + name))
                            && !hasServiceConnection();
        }

        private static boolean isSet(Binder properties, String name) {
            return properties.bind(name, Object.class).isBound()
                    || properties
                            .bind(name, Bindable.mapOf(String.class, Object.class))
                            .isBound();
        }

        /** Without one, Spring Boot defines details of its own, from the properties. */
        private boolean hasServiceConnection() {
            return CONNECTION_DETAILS.stream()
                    .filter(type -> ClassUtils.isPresent(type, source.getClassLoader()))
                    .map(type -> ClassUtils.resolveClassName(type, source.getClassLoader()))
                    .flatMap(type -> Stream.of(source.getBeanFactory().getBeanNamesForType(type, true, false)))
                    .map(bean -> source.getBeanFactory().getType(bean, false))
                    .anyMatch(type ->
                            type != null && !type.getSimpleName().matches("Properties(Data)?RedisConnectionDetails"));
        }
    }
}
