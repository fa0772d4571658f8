package io.github.rankcache.autoconfigure;

import io.github.rankcache.testing.TestRedis;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;

/** Applications that use the starter, each under a namespace of its own. */
public final class Hosts {
    private Hosts() {}

    /** Has Redis and the starter, and nothing else. */
    public static ApplicationContextRunner minimal() {
        return minimal(TestRedis.shared());
    }

    public static ApplicationContextRunner minimal(TestRedis redis) {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(DataRedisAutoConfiguration.class, RankCacheAutoConfiguration.class))
                .withPropertyValues(redis.propertyValues())
                .withPropertyValues("spring.application.name=" + TestRedis.namespace());
    }

    /** Starts as a real application does, with every auto-configuration on the class path. */
    public static SpringApplicationBuilder application(Class<?>... sources) {
        Map<String, Object> defaults = new HashMap<>(TestRedis.shared().properties());
        defaults.put("spring.application.name", TestRedis.namespace());
        defaults.put("spring.data.redis.repositories.enabled", false);
        defaults.put("spring.freemarker.check-template-location", false);
        return new SpringApplicationBuilder(Application.class)
                .sources(sources)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(defaults);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}
}
