package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.baomidou.dynamic.datasource.DynamicRoutingDataSource;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.SplittingDataSource;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What all callers and all nodes share must come from one database. */
class WrongDatabaseTests {
    private static final String CACHE = "rankcache.caches.post.query=select id, title from post";
    private static final String COUNTER = "rankcache.views.post.table=post";

    private final String namespace = "rankcache.namespace=" + TestRedis.namespace();

    @ParameterizedTest
    @ValueSource(
            strings = {
                CACHE,
                COUNTER,
                "rankcache.caches.post.handler=posts",
                "rankcache.boards.hot.query=select id, view_count as points from post",
                "rankcache.boards.hot.source=events"
            })
    void aRoutingDataSourceIsRefusedUnlessItIsNamed(String entry) {
        try (Database database = Hosts.blog()) {
            ApplicationContextRunner host = Hosts.minimal()
                    .withBean(
                            "dataSource",
                            DataSource.class,
                            () -> SplittingDataSource.of(database.dataSource(), database.dataSource()))
                    .withBean("posts", PreloadHandler.class, () -> Stream::empty)
                    .withBean("events", RankSource.class, () -> (since, until) -> Stream.empty())
                    .withPropertyValues(entry);
            String setting = entry.replaceAll("\\.\\w+=.*", ".data-source");

            host.run(context -> assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContainingAll(setting, "tenant", "rankcache.data-source: dataSource"));
            for (String named : List.of(setting, "rankcache.data-source")) {
                host.withPropertyValues(named + "=dataSource")
                        .run(context -> assertThat(context).hasNotFailed());
            }
        }
    }

    @Test
    void dynamicDataSourceIsRefusedOnlyWhereSomethingReadsIt() {
        try (Database database = Hosts.blog()) {
            ApplicationContextRunner host = Hosts.minimal()
                    .withBean(
                            DataSource.class,
                            () -> new DynamicRoutingDataSource(List.of(() -> Map.of("master", database.dataSource()))));

            host.withPropertyValues("rankcache.boards.hot.windows=all")
                    .run(context -> assertThat(context).hasNotFailed());
            host.withPropertyValues(CACHE)
                    .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("tenant"));
        }
    }

    private ApplicationContextRunner on(Database database, String entry) {
        return Hosts.withSql(TestRedis.shared(), database).withPropertyValues(namespace, entry);
    }

    private static Database posts(Database database) {
        database.jdbc().execute("create table post (id bigint primary key, title varchar(9), view_count bigint)");
        database.jdbc().execute("insert into post values (1, 'One', 0)");
        return database;
    }

    private static long viewAndSync(ApplicationContext context) {
        context.getBean(ViewCounter.class).views("post").record(1);
        return context.getBean(ViewCounter.class).views("post").sync();
    }

    @Test
    void aNodeOnAnotherDatabaseIsRefusedWhileTheFirstRuns() {
        try (Database production = Hosts.blog();
                Database staging = Hosts.blog()) {
            on(production, CACHE).run(running -> {
                on(staging, CACHE)
                        .run(context -> assertThat(context)
                                .getFailure()
                                .rootCause()
                                .hasMessageContainingAll("rankcache.namespace", "rankcache.caches.post"));
                on(production, CACHE).run(context -> assertThat(context).hasNotFailed());
                on(staging, COUNTER).run(context -> assertThat(context).hasNotFailed());
            });

            on(staging, CACHE).run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    @Tag("full")
    void aCopyUnderTheSameNameIsToldByItsLedger() {
        try (Database production = Hosts.blog()) {
            on(production, COUNTER).run(running -> {
                assertThat(viewAndSync(running)).isEqualTo(1);
                // H2 takes a database's name from the end of its path.
                DriverManagerDataSource copy =
                        new DriverManagerDataSource(production.url().replace("mem:", "mem:copy/"), "sa", "");
                production.jdbc().queryForList("script", String.class).stream()
                        .filter(statement -> !statement.startsWith("--"))
                        .forEach(new JdbcTemplate(copy)::execute);
                assertThat(viewAndSync(running)).isEqualTo(1);

                on(production, COUNTER)
                        .withPropertyValues("spring.datasource.url=" + copy.getUrl())
                        .run(context ->
                                assertThat(context).getFailure().rootCause().hasMessageContaining("rankcache_sync"));
                assertThat(viewAndSync(running)).isEqualTo(1);
            });
        }
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void theSameDatabaseUnderAnotherAddressStarts(TestDatabase kind) {
        try (Database database = posts(kind.create());
                Database other = posts(kind.create());
                FaultyProxy proxy = FaultyProxy.to(kind.port());
                Database moved = database.through(proxy)) {
            on(database, COUNTER).run(running -> {
                assertThat(viewAndSync(running)).isEqualTo(1);
                on(other, COUNTER).run(context -> assertThat(context).hasFailed());
                on(moved, COUNTER)
                        .run(context -> assertThat(viewAndSync(context)).isEqualTo(1));
            });
        }
    }

    @Test
    @Tag("full")
    void theDatabaseOfANodeThatWasKilledDoesNotCount() {
        try (Database database = Hosts.blog()) {
            String key = namespace.split("=", -1)[1] + ":databases:1";
            TestRedis.shared().template().opsForHash().put(key, "rankcache.caches.post", "0 old.public");

            on(database, CACHE).run(context -> {
                assertThat(context).hasNotFailed();
                assertThat(TestRedis.shared()
                                .template()
                                .<String, String>opsForHash()
                                .get(key, "rankcache.caches.post"))
                        .doesNotContain("old.public");
            });
        }
    }
}
