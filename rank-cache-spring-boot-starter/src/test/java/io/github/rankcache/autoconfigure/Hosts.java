package io.github.rankcache.autoconfigure;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;

/** Applications that use the starter, each under a namespace of its own. Setting it makes the node start. */
public final class Hosts {
    /** So that no test fails because the machine has stalled. */
    private static final String[] PATIENT = {"rankcache.timeout=30s", "rankcache.lease-time=1m"};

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
                .withPropertyValues(
                        "spring.application.name=" + TestRedis.namespace(),
                        "rankcache.namespace=${spring.application.name}")
                .withPropertyValues(PATIENT);
    }

    /** Adds a data source and a transaction manager. */
    public static ApplicationContextRunner withSql(TestRedis redis, Database database) {
        return minimal(redis)
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class))
                .withPropertyValues(database.propertyValues());
    }

    /** Returns a database with posts 1 to 3, of 100 views each, and no comments. */
    public static Database blog() {
        Database database = TestDatabase.H2.create();
        database.jdbc().execute("create table post (id bigint primary key, title varchar(99), view_count bigint)");
        database.jdbc().execute("create table comment (post_id bigint, created_at timestamp with time zone)");
        database.jdbc().execute("insert into post values (1, 'One', 100), (2, 'Two', 100), (3, '<Three>', 100)");
        return database;
    }

    /** Starts as a real application does, with every auto-configuration on the class path. */
    public static SpringApplicationBuilder application(Class<?>... sources) {
        Map<String, Object> defaults = new HashMap<>(TestRedis.shared().properties());
        defaults.put("spring.application.name", TestRedis.namespace());
        defaults.put("rankcache.namespace", "${spring.application.name}");
        defaults.put("spring.data.redis.repositories.enabled", false);
        defaults.put("spring.freemarker.check-template-location", false);
        return new SpringApplicationBuilder(Application.class)
                .sources(sources)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(PATIENT)
                .properties(defaults);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}
}
