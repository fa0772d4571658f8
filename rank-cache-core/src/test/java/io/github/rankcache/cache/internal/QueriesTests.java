package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Queries as people write them, and queries that cannot work. */
class QueriesTests extends CacheTestBase {
    private void assertStopsStartUp(TestCache cache, String setting, String... words) {
        // Node.start returns normally if it only runs out of time.
        assertThatThrownBy(() -> start(cache))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageStartingWith("rankcache.caches.post." + setting + ": ")
                .hasMessageContainingAll(words);
    }

    private void assertLoadsAllRowsAndSingleKeys(TestCache cache) {
        Running node = start(cache);
        assertThat(stored(1)).contains("v1");
        node.posts().evict(1);
        assertThat(node.title(1)).isEqualTo("v1");
        assertThat(node.title(99)).isNull();
        node.node().stop();
        template().delete(redis.keys(namespace));
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void queryMayEndInASemicolonAndAComment(TestDatabase kind) {
        posts(kind, 1);

        assertLoadsAllRowsAndSingleKeys(query("select id, title from post where title <> '?; --'; -- what's this?"));
        assertLoadsAllRowsAndSingleKeys(query("-- all\nselect id, title from post /* ; */ ;\n/* done */\n"));
    }

    @Test
    @Tag("full")
    void queryMayUseJsonbOperators() {
        open(TestDatabase.POSTGRESQL);
        sql("create table post (id bigint primary key, title text, flags jsonb)");
        sql("insert into post values (1, 'v1', '{\"a\": 1}'), (99, 'v1', '{}')");

        for (String condition : List.of("flags ? 'a'", "flags ?| array['a'] and flags ?& array['a']", "flags ?? 'a'")) {
            assertLoadsAllRowsAndSingleKeys(query("select id, title from post where " + condition));
        }
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void errorThatARetryCannotMendStopsStartUp(TestDatabase kind) {
        settings = settings.toBuilder().startupTimeout(Duration.ofSeconds(15)).build();
        posts(kind, 2);

        assertStopsStartUp(query("select id, title from post where id = ?"), "query", "no parameters");
        assertStopsStartUp(query("select id, no_such_function(title) as title from post"), "query", "refused");
        // These fail only once a row is read.
        assertStopsStartUp(
                query("select id, (select o.title from post o where o.id >= p.id) as title from post p"),
                "query",
                "refused");
        if (kind == TestDatabase.H2 || kind == TestDatabase.POSTGRESQL) {
            assertStopsStartUp(query("select id, cast(title as integer) as title from post"), "query", "v1");
        } else {
            assertStopsStartUp(postQuery().type(CacheType.LIST).orderBy("title nulls last"), "order-by", "nulls last");
        }
        assertStopsStartUp(
                handler(() -> database.jdbc().queryForList("select * from nowhere").stream()), "handler", "refused");
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void epochAsChangedColumnIsRefusedWithSqlThatWorks(TestDatabase kind) {
        open(kind);
        sql("create table post (id bigint primary key, title varchar(9), c bigint)");
        sql("insert into post values (1, 'v1', 1600000000000)");
        String advice = catchThrowable(() -> start(query("select * from post").changedColumn("c")))
                .getMessage();
        String millis = advice.replaceAll("(?s).* for seconds or (.*) for milliseconds.*", "$1");
        Running node = start(query("select id, title, " + millis + " as changed from post")
                .changedColumn("changed")
                .pollInterval(Duration.ofMillis(30)));

        sql("update post set title = 'v2', c = c + 1000");

        assertThat(advice).startsWith("rankcache.caches.post.changed-column: ");
        eventually().until(() -> "v2".equals(node.title(1)));
    }

    @Test
    void untestedDatabaseWorksOrIsRefusedAtStartUp(@TempDir Path folder) {
        settings = settings.toBuilder().startupTimeout(Duration.ofSeconds(15)).build();
        DataSource sqlite = new DriverManagerDataSource("jdbc:sqlite:" + folder.resolve("blog.db"));
        JdbcTemplate jdbc = new JdbcTemplate(sqlite);
        jdbc.update("create table post (id integer primary key, title text, changed timestamp, day date, at datetime)");
        jdbc.update("insert into post values (1, 'v1', current_timestamp, '2024-03-01', '2024-03-01 08:09:10')");
        Function<String, TestCache> query =
                sql -> new TestCache("post").query(sql).dataSource(sqlite);

        assertLoadsAllRowsAndSingleKeys(query.apply("select id, title from post"));
        assertLoadsAllRowsAndSingleKeys(query.apply("select * from post"));
        assertStopsStartUp(query.apply("select * from nowhere"), "query", "no such table");
        assertStopsStartUp(
                query.apply("select * from post").changedColumn("changed"), "changed-column", "call refresh");
    }
}
