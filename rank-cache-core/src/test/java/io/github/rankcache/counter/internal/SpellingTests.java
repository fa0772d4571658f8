package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An id column that ignores case, with the rows {@code Ann} and {@code bob}. */
class SpellingTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    private Site site;

    @AfterEach
    void close() {
        site.close();
    }

    private TestCounter open(TestDatabase kind) {
        site = new Site(kind);
        if (kind == TestDatabase.POSTGRESQL) {
            site.sql("create extension citext");
        }
        String type = switch (kind) {
            case H2 -> "varchar_ignorecase(20)";
            case POSTGRESQL -> "citext";
            default -> "varchar(20)";
        };
        site.sql("create table author (id " + type + " primary key, view_count int)");
        site.sql("insert into author values ('Ann', 0), ('bob', 0)");
        return site.inTable().table("author").board("hot", 1);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void allSpellingsHaveOneCountAndOneEntry(TestDatabase kind) {
        TestCounter counter = open(kind);
        Running node = site.start(counter);
        Running other = site.start(counter);
        assertThat(other.views().counts(List.of("Ann", "ANN")).values()).containsOnly(0L);

        record(node, "ann", 5);
        record(node, "Ann", 1);
        record(node, "bob", 3);

        assertThat(node.views().count("Ann")).isEqualTo(6);
        assertThat(other.views().counts(List.of("Ann", "ANN", "aNN")).values()).containsOnly(6L);
        assertThat(node.views().sync()).isEqualTo(9);
        assertThat(site.database
                        .transactions()
                        .<Long>execute(status -> other.views().count("ann")))
                .isEqualTo(6);
        assertThat(site.number("select view_count from author where id = 'Ann'"))
                .isEqualTo(6);
        assertThat(site.pointsById()).isEqualTo(Map.of("Ann", 6.0, "bob", 3.0));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void anotherSpellingIsNoSecondVisit(TestDatabase kind) {
        TestCounter counter = open(kind).oncePer(Duration.ofMinutes(30)).uniqueVisitors(true);
        Running node = site.start(counter);

        List.of("ann", "Ann", "ANN").forEach(id -> node.views().record(id, "reader"));
        node.views().record("aNn", "another");

        assertThat(node.views().uniqueVisitors("anN")).isEqualTo(2);
        assertThat(node.views().sync()).isEqualTo(2);
    }

    @Test
    void viewsThatAreRecordedWhileSqlIsDownReachRedisAndThenTheirRow() {
        TestCounter counter = open(TestDatabase.H2);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(counter.dataSource(watched));
        watched.watcher = (method, argument) -> {
            throw new SQLException("Connection refused", "08001");
        };

        record(node, "ann", 5);
        node.flush();
        assertThat(node.part().describe()).containsEntry("size", 5L);

        watched.watcher = (method, argument) -> {};
        assertThat(node.views().sync()).isEqualTo(5);
        assertThat(site.pointsById()).isEqualTo(Map.of("Ann", 5.0));
    }

    @Test
    void aSpellingIsLookedUpOnce() {
        TestCounter counter = open(TestDatabase.H2);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(counter.dataSource(watched));
        node.views().count("ann");
        AtomicInteger calls = new AtomicInteger();
        watched.watcher = (method, argument) -> calls.incrementAndGet();

        List.of("ann", "Ann").forEach(node.views()::record);

        assertThat(node.views().count("ann")).isEqualTo(2);
        assertThat(calls).hasValue(0);
    }
}
