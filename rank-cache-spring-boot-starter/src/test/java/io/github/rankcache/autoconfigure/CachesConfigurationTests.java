package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.CacheKeyHandler;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.ReadThroughHandler;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class CachesConfigurationTests {
    private final TestRedis redis = TestRedis.shared();
    private final String app = TestRedis.namespace();

    /** Rows of the preload table choose their own keys, so each test gives them a start of its own. */
    private final String own =
            "T" + UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);

    @AutoClose
    private Database database;

    record Entry(String kind, int code, String label) {}

    /** Takes its handle before the preload table has been read. */
    static final class Labels implements ReadThroughHandler<Entry> {
        final PreloadedCache<Entry> entries;

        Labels(PreloadRegistry caches, String name) {
            this.entries = caches.cache(name, Entry.class);
        }

        @Override
        public Stream<Entry> loadAll() {
            return Stream.of(
                    new Entry("x", 1, "read-only " + TransactionSynchronizationManager.isCurrentTransactionReadOnly()));
        }

        @Override
        public Stream<Entry> load(List<CacheKey> keys) {
            return loadAll();
        }
    }

    private ApplicationContextRunner host() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RankCacheAutoConfiguration.class))
                .withBean(RedisConnectionFactory.class, redis::newConnectionFactory)
                .withPropertyValues("spring.application.name=" + app, "rankcache.timeout=20s");
    }

    private ApplicationContextRunner host(TestDatabase kind) {
        database = kind.create();
        database.jdbc()
                .execute("create table dict (kind varchar(9), code int, label varchar(20), secret_note varchar(9))");
        database.jdbc().execute("insert into dict values ('sex', 1, '男', 's'), ('sex', 2, '女', 's')");
        return host().withBean(DataSource.class, () -> new DelegatingDataSource(database.dataSource()))
                .withBean(PlatformTransactionManager.class, database::transactionManager);
    }

    private ApplicationContextRunner hostWithTable(TestDatabase kind) {
        ApplicationContextRunner host = host(kind);
        new ResourceDatabasePopulator(new ClassPathResource("io/github/rankcache/cache/schema.sql"))
                .execute(database.dataSource());
        return host.withPropertyValues(
                "rankcache.preload-table=cache_preload", "rankcache.queries.dict.selectAll=select * from dict");
    }

    private void row(
            String server,
            String prefix,
            String key,
            String exclude,
            String query,
            String handler,
            String valueHandler,
            String type) {
        database.jdbc()
                .update(
                        "insert into cache_preload values (?, ?, ?, ?, ?, ?, ?, ?)",
                        server,
                        prefix,
                        key,
                        exclude,
                        query,
                        handler,
                        valueHandler,
                        type);
    }

    private static ApplicationContextRunner withLabels(ApplicationContextRunner host, String bean, String cache) {
        return host.withInitializer(context -> ((GenericApplicationContext) context)
                .registerBean(bean, Labels.class, () -> new Labels(context.getBean(PreloadRegistry.class), cache)));
    }

    private String name(String rest) {
        return own.toLowerCase(Locale.ROOT) + "-" + rest;
    }

    private static void assertRefused(ApplicationContextRunner host, String... words) {
        host.run(context -> assertThat(context)
                .getFailure()
                .rootCause()
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll(words));
    }

    @ParameterizedTest
    @MethodSource("io.github.rankcache.testing.TestDatabase#all")
    void tableIsReadAsPeopleFillItIn(TestDatabase kind) {
        ApplicationContextRunner host = hostWithTable(kind);
        row(
                " " + app.toUpperCase(Locale.ROOT) + " ",
                " " + own + ":DICT: ",
                "KIND + code+",
                "secret#, ",
                " dict.selectAll ",
                "ignored",
                "",
                " Hash");
        row(app, own + ":BEAN:", "code", null, " ", "labels", "NULL", "string");
        row("another-app", own + ":OTHER:", "code", null, "unknown", null, null, null);

        withLabels(host, "labels", name("dict")).run(context -> {
            assertThat(context.getBean(PreloadRegistry.class).names())
                    .containsExactlyInAnyOrder(name("dict"), name("bean"));
            assertThat(redis.keys(own))
                    .containsExactlyInAnyOrder(own + ":DICT:sex1", own + ":DICT:sex2", own + ":BEAN:1");
            assertThat(redis.template().opsForHash().entries(own + ":DICT:sex2"))
                    .hasSize(3)
                    .containsEntry(kind == TestDatabase.H2 ? "LABEL" : "label", "女");
            assertThat(redis.template().getExpire(own + ":DICT:sex2")).isEqualTo(-1);
            assertThat(redis.template().opsForValue().get(own + ":BEAN:1")).contains("read-only true");
            assertThat(context.getBean(Labels.class).entries.get(CacheKey.of("sex", 1)))
                    .contains(new Entry("sex", 1, "男"));
        });
    }

    @Test
    void rowsAndPropertiesFollowTheirQueryByDefault() {
        ApplicationContextRunner host = hostWithTable(TestDatabase.H2);
        row(app, own + ":DICT:", "kind+code", "secret#", "dict.selectAll", null, null, null);
        String lazy = "rankcache.caches.lazy.";

        host.withPropertyValues(
                        "rankcache.follow-interval=40ms",
                        "rankcache.follow-budget=100%",
                        lazy + "query=select * from dict",
                        lazy + "key=kind,code",
                        lazy + "preload=none")
                .run(context -> {
                    PreloadedCache<Entry> entries =
                            context.getBean(PreloadRegistry.class).cache("lazy", Entry.class);
                    assertThat(entries.get(CacheKey.of("sex", 1))).isPresent();

                    database.jdbc().update("delete from dict where code = 1");

                    eventually().until(() -> redis.keys(own).equals(Set.of(own + ":DICT:sex2")));
                    eventually().until(() -> entries.get(CacheKey.of("sex", 1)).isEmpty());
                });
    }

    @Test
    void propertiesOverrideARowOneByOne() {
        ApplicationContextRunner host = hostWithTable(TestDatabase.H2);
        row(app, own + ":DICT:", "kind+code", "secret#", "unknown", null, "unknown", null);
        String path = "rankcache.caches." + name("dict").replace("-", "");

        host.withBean(
                        "shout",
                        CacheValueHandler.class,
                        () -> row -> Map.of("kind", "SEX", "code", row.get("code"), "secret", 1))
                .withPropertyValues(
                        path + ".separator=/",
                        path + ".ttl=2h",
                        path + ".field-case=Auto",
                        path + ".value-handler=shout",
                        path + ".query=select * from dict where code = 1")
                .run(context -> {
                    assertThat(redis.keys(own)).containsExactly(own + ":DICT:SEX/1");
                    assertThat(redis.template().opsForValue().get(own + ":DICT:SEX/1"))
                            .doesNotContain("secret");
                    assertThat(redis.template().getExpire(own + ":DICT:SEX/1")).isGreaterThan(7000);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "code,,,neither a queryid nor a queryhandler",
        "code,dict.selectOne,,Known: dict.selectAll",
        "code,,nobody,no bean named \"nobody\"",
        "code,,text,not a PreloadHandler",
        "number,dict.selectAll,,column cachekey: \"number\" is not a column"
    })
    void wrongRowStopsStartUpAndIsNamed(String key, String query, String handler, String words) {
        ApplicationContextRunner host = hostWithTable(TestDatabase.H2).withBean("text", String.class, () -> "");
        row(app, own + ":DICT:", key, null, query, handler, null, null);

        assertRefused(host, "cache_preload row \"" + own + ":DICT:\"", words);
    }

    @Test
    void wrongTableStopsStartUp() {
        ApplicationContextRunner host = hostWithTable(TestDatabase.H2);
        assertRefused(
                host.withPropertyValues("rankcache.preload-table=nowhere"), "rankcache.preload-table", "schema.sql");
        assertRefused(host.withPropertyValues("rankcache.preload-table=dict"), "has no column servername");
        assertRefused(host.withPropertyValues("rankcache.preload-table=dict; drop table dict"), "is not an SQL name");
        database.jdbc().execute("create view \"my\tcaches\" as select * from cache_preload");
        for (String spelling : List.of("PUBLIC.Cache_Preload", "`cache_preload`", "public.\"my\tcaches\"")) {
            host.withPropertyValues("rankcache.preload-table=" + spelling)
                    .run(context -> assertThat(context).hasNotFailed());
        }
        withLabels(host, "labels", "typo")
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("no cache named \"typo\""));

        row(app, "A:B:", "code", null, "dict.selectAll", null, null, null);
        row(app, "a_b_", "code", null, "dict.selectAll", null, null, null);
        assertRefused(host, "Another row also defines the cache a-b");
    }

    @Test
    void listIsDefinedInYaml() throws IOException {
        yaml(host(TestDatabase.H2), """
                query: select * from dict
                type: List
                key: kind
                value-field: label
                order-by: code desc
                limit: 1
                key-handler: shout
                local: true
                """)
                .withBean(
                        "shout",
                        CacheKeyHandler.class,
                        () -> (prefix, key) -> prefix + key.parts().get(0).toUpperCase(Locale.ROOT))
                .run(context -> {
                    assertThat(redis.template().opsForList().range(app + ":cache:dict:SEX", 0, -1))
                            .containsExactly("女");
                    assertThat(context.getBean(PreloadRegistry.class)
                                    .list("dict", String.class)
                                    .get("sex"))
                            .contains(List.of("女"));
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "exclude: #_at|dict.exclude",
                "exclude: pass#, #_at, secret|dict.exclude",
                "exclude: [secret, '']|dict.exclude",
                "type: map|json, hash, list, set",
                "preload: eager|wait, background, none",
                "ttl: soon|not a duration"
            })
    void wrongPropertyStopsStartUp(String line, String words) throws IOException {
        assertRefused(yaml(host(TestDatabase.H2), "query: select * from dict\nkey: code\n" + line), words);
    }

    @Test
    void handlerNeedsNoDatabaseAndAnUnusedOneIsNamed() {
        try (LogCapture log = LogCapture.start()) {
            withLabels(withLabels(host(), "labels", "dict"), "forgotten", "dict")
                    .withPropertyValues("rankcache.caches.dict.handler=labels", "rankcache.caches.dict.key=code")
                    .run(context -> assertThat(context.getBean("labels", Labels.class)
                                    .entries
                                    .get(1))
                            .contains(new Entry("x", 1, "read-only false")));

            assertThat(log.messages())
                    .filteredOn(line -> line.contains("No cache uses"))
                    .singleElement()
                    .asString()
                    .contains("forgotten");
        }
    }

    private static ApplicationContextRunner yaml(ApplicationContextRunner host, String cache) throws IOException {
        String text = "rankcache:\n  caches:\n    dict:\n" + cache.indent(6);
        var sources = new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8)));
        return host.withInitializer(
                context -> sources.forEach(context.getEnvironment().getPropertySources()::addLast));
    }
}
