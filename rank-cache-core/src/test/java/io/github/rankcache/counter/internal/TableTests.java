package io.github.rankcache.counter.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class TableTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    private Site site;

    @AfterEach
    void close() {
        site.close();
    }

    private static boolean isMySql(TestDatabase kind) {
        return kind == TestDatabase.MYSQL || kind == TestDatabase.MARIADB;
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void textIdsStayText(TestDatabase kind) {
        site = new Site(kind);
        site.sql("create table page (slug varchar(40) primary key, hits int)");
        List<String> ids = List.of("007", "7", "it's", "a{b}:*", "中文😀", "?");
        ids.forEach(id -> site.database.jdbc().update("insert into page values (?, null)", id));
        Running node = site.start(site.inTable().table("page").idColumn("SLUG").countColumn("hits"));
        ids.forEach(node.views()::record);
        List.of("nul\0", "x".repeat(512), "' or ''='").forEach(node.views()::record);

        assertThat(node.views().sync()).isEqualTo(ids.size());

        assertThat(site.number("select count(*) from page where hits = 1")).isEqualTo(ids.size());
        assertThat(node.views().counts(ids).values()).containsOnly(1L);
        assertThat(node.figure("no-row")).isEqualTo(3);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void uuidIdsMatchInAnyLetterCase(TestDatabase kind) {
        site = new Site(kind);
        UUID id = UUID.fromString("0b7e3f52-9c1d-4a6e-8f20-5d4c3b2a1f09");
        boolean binary = kind == TestDatabase.MYSQL;
        site.sql("create table file (id " + (binary ? "binary(16)" : "uuid") + " primary key, view_count int)");
        site.sql("insert into file values (" + (binary ? "uuid_to_bin" : "") + "('" + id + "'), 10)");
        Views views = site.start(site.inTable().table("file")).views();
        List.of(id, "0B7E3F52-9C1D-4A6E-8F20-5D4C3B2A1F09", "not-a-uuid").forEach(views::record);

        assertThat(views.count(id)).isEqualTo(12);
        views.sync();
        assertThat(site.number("select view_count from file")).isEqualTo(12);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void namesMayBeQualifiedQuotedOrReserved(TestDatabase kind) {
        site = new Site(kind);
        String schema = TestRedis.namespace();
        String quote = isMySql(kind) ? "`" : "\"";
        String order = kind == TestDatabase.H2 ? "ORDER" : "order";
        String table = schema + ".'My Posts'".replace("'", quote);
        site.sql("create schema " + schema);
        site.sql("create table " + table + (" ('" + order + "' int primary key, 'Hit.Count' int)").replace("'", quote));
        site.sql("insert into " + table + " values (7, 1)");
        Views views = site.start(site.inTable()
                        .table(schema + ".\"My Posts\"")
                        .idColumn("order")
                        .countColumn("`Hit.Count`"))
                .views();

        views.record("007");
        views.sync();

        assertThat(site.number("select " + quote + "Hit.Count" + quote + " from " + table))
                .isEqualTo(2);
        assertThat(views.count(7)).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void syncLeavesAutomaticTimeStampsAlone(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 0L);
        site.sql("alter table post add edited timestamp default '2020-01-01 00:00:00'"
                + (kind == TestDatabase.POSTGRESQL ? "" : " on update current_timestamp"));

        assertThatASyncKeepsTheTimeStamp();
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"H2", "MYSQL", "MARIADB"})
    void syncLeavesAnInvisibleTimeStampAlone(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 0L);
        String automatic = "default '2020-01-01 00:00:00' on update current_timestamp";
        site.sql("alter table post add edited timestamp "
                + (kind == TestDatabase.H2 ? "invisible " + automatic : automatic + " invisible"));

        assertThatASyncKeepsTheTimeStamp();
    }

    private void assertThatASyncKeepsTheTimeStamp() {
        Views views = site.start(site.inTable()).views();

        views.record(1);
        views.sync();

        assertThat(site.number("select view_count from post where edited = '2020-01-01 00:00:00'"))
                .isEqualTo(1);
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"MYSQL, latin1", "MYSQL, utf8mb3", "MARIADB, latin1", "MARIADB, utf8mb3"})
    void idThatTheColumnCannotHoldBlocksNoOther(TestDatabase kind, String characters) {
        site = new Site(kind);
        site.sql("create table page (id varchar(20) character set " + characters + " primary key, view_count int)");
        site.sql("insert into page values ('home', 1), ('?1', 100)");
        Running node =
                site.start(site.inTable().table("page").dailyTable("page_daily").board("hot", 1));
        node.views().record("home");
        node.views().record("HOME");
        IntStream.range(0, 100).forEach(i -> node.views().record("😀" + i));

        assertThat(node.views().sync()).isEqualTo(2);

        assertThat(node.figure("no-row")).isEqualTo(100);
        assertThat(node.views().counts(List.of("😀1", "home", "Home")).values()).containsExactly(0L, 3L, 3L);
        assertThat(site.pointsById()).isEqualTo(Map.of("home", 2.0));
        LocalDate today = LocalDate.parse("2024-03-01");
        assertThat(node.views().daily("😀1", today, today)).containsValue(0L);
    }

    @Tag("full")
    @Test
    void driverThatReportsNoRowCountsStillFindsMissingRows() {
        site = new Site(TestDatabase.MARIADB);
        site.posts(50);
        try (var bulk = new HikariDataSource()) {
            bulk.setJdbcUrl(site.database.url() + "&useBulkStmts=true");
            bulk.setUsername(site.database.user());
            Running node = site.start(site.inTable().dataSource(bulk));
            IntStream.rangeClosed(1, 100).forEach(node.views()::record);

            assertThat(node.views().sync()).isEqualTo(50);
            assertThat(node.figure("no-row")).isEqualTo(50);
            node.node().stop();
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void whatIsMissingStopsStartUpAndIsNamed(TestDatabase kind) {
        site = new Site(kind);
        site.sql("alter table post add title varchar(10)");

        assertRefused(site.inTable().table("posts"), "rankcache.views.post.table", "posts");
        assertRefused(site.inTable().table("nowhere.post"), "rankcache.views.post.table", "nowhere.post");
        assertRefused(site.inTable().idColumn("key"), "rankcache.views.post.id-column", "key");
        assertRefused(site.inTable().countColumn("hits"), "rankcache.views.post.count-column", "hits");
        assertRefused(site.inTable().countColumn("title"), "rankcache.views.post.count-column", "title");
        assertRefused(site.inTable().countColumn("id"), "rankcache.views.post.count-column", "id column");
        assertRefused(site.inTable().createTable(false), "rankcache.create-table", "schema.sql");
        assertRefused(site.inTable().table("post; drop table post"), "rankcache.views.post.table", "not an SQL name");
        assertRefused(Site.counter().countColumn("hits"), "rankcache.views.post.count-column", "without a table");
        assertRefused(site.inTable().board("hot", Double.NaN), "rankcache.views.post.boards.hot", "NaN");
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void idThatIsNotUniqueOrAViewStopsStartUp(TestDatabase kind) {
        site = new Site(kind);
        site.sql("create table page (id int, lang int, view_count int, primary key (id, lang))");
        site.sql("insert into page values (1, 1, 0)");
        site.sql("create view shown as select id, view_count from post");
        if (kind == TestDatabase.POSTGRESQL) {
            site.sql("create unique index on page (id) where lang = 1");
        }

        assertRefused(site.inTable().table("page"), "rankcache.views.post.id-column", "create unique index");
        assertRefused(site.inTable().table("shown"), "rankcache.views.post.table", "is a view");

        site.sql("create unique index one on page (id)" + (kind == TestDatabase.POSTGRESQL ? " include (lang)" : ""));
        Views views = site.start(site.inTable().table("page")).views();
        views.record(1);
        assertThat(views.sync()).isEqualTo(1);
    }

    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void tableWithoutTransactionsStopsStartUp(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 0L);
        site.start(site.inTable()).node().stop();

        site.sql("alter table post engine = MyISAM");
        assertRefused(site.inTable(), "rankcache.views.post.table", "alter table `post` engine = InnoDB");
        site.sql("alter table post engine = InnoDB");
        site.sql("alter table rankcache_sync convert to character set latin1, engine = MyISAM");
        assertRefused(site.inTable(), "rankcache.views.post", "alter table `rankcache_sync` engine = InnoDB");

        site.sql("alter table rankcache_sync engine = InnoDB");
        Views views = site.start(site.inTable()).views();
        views.record(1);
        assertThat(views.sync()).isEqualTo(1);
    }

    @Test
    void serverThatCanOnlyWaitForALockStopsStartUp() {
        site = new Site();
        WatchedDataSource old = new WatchedDataSource(site.database.dataSource());
        old.rewrite = sql -> sql.matches(".*(skip locked|nowait)") ? sql + " is unknown" : sql;

        assertRefused(site.inTable().dataSource(old), "rankcache.views.post.table", "MySQL 8");
    }

    private void assertRefused(TestCounter definition, String property, String text) {
        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> site.start(definition))
                .withMessageStartingWith(property + ":")
                .withMessageContaining(text);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void nodesStartingTogetherCreateTheBookkeepingOnce(TestDatabase kind) throws Exception {
        site = new Site(kind);
        site.post(1, 0L);
        List<Running> nodes = IntStream.range(0, 3)
                .mapToObj(i -> site.create(site.inTable(), site.redis.connectionFactory()))
                .toList();

        Site.inParallel(3, i -> {
            nodes.get(i).node().start(List.of(nodes.get(i).counters()));
            nodes.get(i).views().record(1);
            nodes.get(i).views().sync();
        });

        assertThat(site.stored(1)).isEqualTo(3);
    }
}
