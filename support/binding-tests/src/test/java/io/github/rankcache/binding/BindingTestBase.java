package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.ReadThroughHandler;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/**
 * One application for all tests, with a query's and a handler's row each cached as {@code json} and as {@code hash}.
 */
abstract class BindingTestBase {
    static final List<String> TYPES = List.of("json", "hash");

    static {
        // Boot would reset Logback at each start, and drop a test's LogCapture.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    static final Database DATABASE = TestDatabase.H2.create();
    private static final String NAMESPACE = TestRedis.namespace();
    private static final Rows ROWS = new Rows();
    static final PreloadRegistry CACHES = startShared().getBean(PreloadRegistry.class);

    LogCapture log;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    /** A handler whose one row a test can replace. */
    static final class Rows implements ReadThroughHandler<Object> {
        volatile Object row;

        @Override
        public Stream<Object> loadAll() {
            return Stream.ofNullable(row);
        }

        @Override
        public Stream<Object> load(List<CacheKey> keys) {
            return loadAll();
        }
    }

    private static ConfigurableApplicationContext startShared() {
        DATABASE.jdbc().execute("create view subject as select 1 id");
        Map<String, String> properties = new HashMap<>(Map.of("rankcache.namespace", NAMESPACE));
        for (String type : TYPES) {
            properties.put("rankcache.caches.query-" + type + ".query", "select * from subject");
            properties.put("rankcache.caches.handler-" + type + ".handler", "rows");
            for (String source : List.of("query-", "handler-")) {
                properties.put("rankcache.caches." + source + type + ".type", type);
                properties.put("rankcache.caches." + source + type + ".preload", "none");
            }
        }
        return start(properties, ROWS);
    }

    static ConfigurableApplicationContext start(Map<String, String> properties, Object... beans) {
        return application(properties, beans).run();
    }

    static SpringApplicationBuilder application(Map<String, String> properties, Object... beans) {
        Map<String, Object> all = new HashMap<>(TestRedis.shared().properties());
        all.putAll(DATABASE.properties());
        all.put("rankcache.namespace", TestRedis.namespace());
        all.put("rankcache.timeout", "20s");
        all.put("rankcache.lease-time", "1m");
        all.putAll(properties);
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(all)
                .initializers(context -> Stream.of(beans)
                        .forEach(bean -> context.getBeanFactory()
                                .registerSingleton(bean instanceof Rows ? "rows" : "other", bean)));
    }

    @BeforeEach
    void captureLog() {
        log = LogCapture.start();
    }

    @AfterEach
    void releaseLog() {
        log.close();
    }

    /** Reads the row of {@code select 1 id, <columns>}. */
    static <T> T selected(String columns, Class<T> type) {
        select(columns);
        return read("query-", type);
    }

    private static void select(String columns) {
        DATABASE.jdbc().execute("create or replace view subject as select 1 id, " + columns);
    }

    /** Checks that {@code get} throws for the row, from JSON and from a hash. */
    static void assertUnreadable(String columns, Class<?> type, String... words) {
        select(columns);
        for (String stored : TYPES) {
            PreloadedCache<?> cache = CACHES.cache("query-" + stored, type);
            cache.evict(1);
            assertThatThrownBy(() -> cache.get(1), "%s from %s", columns, stored)
                    .isInstanceOf(RankCacheException.class)
                    .hasMessageContainingAll(words);
        }
    }

    /** Checks that a cache with a query gives no handle for the class, however often it is asked. */
    static void assertRefused(Class<?> type, String... words) {
        for (String stored : TYPES) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> CACHES.cache("query-" + stored, type))
                    .withMessageContainingAll(words);
        }
    }

    /** Reads back what a handler returned. The row's id must be 1. */
    static <T> T handled(Object row, Class<T> type) {
        ROWS.row = row;
        return read("handler-", type);
    }

    /** Returns the JSON that Redis holds for the handler's last row. */
    static String stored() {
        return TestRedis.shared().template().opsForValue().get(NAMESPACE + ":cache:handler-json:1");
    }

    /** Reads on a miss and on a hit, from JSON and from a hash, and checks that all four are alike. */
    private static <T> T read(String source, Class<T> type) {
        List<T> values = new ArrayList<>();
        for (String stored : TYPES) {
            PreloadedCache<T> cache = CACHES.cache(source + stored, type);
            cache.evict(1);
            values.add(cache.get(1).orElseThrow());
            values.add(cache.get(1).orElseThrow());
        }
        assertThat(values)
                .allSatisfy(
                        value -> assertThat(value).usingRecursiveComparison().isEqualTo(values.get(0)));
        return values.get(0);
    }
}
