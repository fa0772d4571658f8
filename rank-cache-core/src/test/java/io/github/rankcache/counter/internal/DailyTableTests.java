package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.job.Leases;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.RowCallbackHandler;

class DailyTableTests {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";
    private static final LocalDate MARCH_1 = LocalDate.parse("2024-03-01");

    private Site site;

    @AfterEach
    void close() {
        site.close();
    }

    private TestCounter daily() {
        return site.inTable().dailyTable("post_daily");
    }

    /** Returns the table as "id day" to views. */
    private Map<String, Long> table() {
        Map<String, Long> rows = new TreeMap<>();
        RowCallbackHandler collect =
                row -> rows.put(row.getString(1) + " " + row.getObject(2, LocalDate.class), row.getLong(3));
        site.database.jdbc().query("select id, view_date, views from post_daily", collect);
        return rows;
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void tableEqualsAPlainCountThroughMidnightsLocksAndAbandonedClaims(TestDatabase kind) throws Exception {
        site = new Site(kind);
        site.posts(20);
        // Clocks there went forward at midnight, so that day began at 01:00.
        ZoneId zone = ZoneId.of("America/Sao_Paulo");
        site.settings = site.settings.toBuilder().zone(zone).build();
        site.clock.set(Instant.parse("2018-11-02T12:00:00Z"));
        TestCounter definition = daily().oncePer(Duration.ofHours(5));
        List<Running> nodes = List.of(site.start(definition), site.start(definition));
        Random random = new Random(kind.name().hashCode());
        Map<String, Long> expected = new TreeMap<>();
        Map<String, Instant> lastCounted = new HashMap<>();

        for (int round = 0; round < 12; round++) {
            Running node = nodes.get(random.nextInt(2));
            for (int view = 0; view < 80; view++) {
                site.clock.advance(Duration.ofSeconds(random.nextInt(1200)));
                Instant now = site.clock.instant();
                int id = 1 + random.nextInt(22);
                String visitor = random.nextBoolean() ? "v" + random.nextInt(2) : null;
                node.views().record(id, visitor);
                Instant last = lastCounted.get(id + visitor);
                if (id <= 20 && (visitor == null || last == null || !now.isBefore(last.plus(Duration.ofHours(5))))) {
                    lastCounted.put(id + (visitor == null ? "" : visitor), now);
                    expected.merge(id + " " + LocalDate.ofInstant(now, zone), 1L, Long::sum);
                }
            }
            node.flush();
            int id = 1 + random.nextInt(20);
            node.views().record(id);
            expected.merge(id + " " + LocalDate.ofInstant(site.clock.instant(), zone), 1L, Long::sum);
            new StalledSync(site, node, "" + id, definition);
            if (round % 3 != 0) {
                try (HostLock lock = new HostLock(site, "select id from post where id = " + id + " for update")) {
                    lock.run("select id from post where id = 7 for update");
                    node.views().sync();
                }
                assertThat(site.number("select sum(views) from post_daily"))
                        .isEqualTo(site.number("select sum(view_count) from post"));
            }
        }
        nodes.get(0).views().sync();

        assertThat(table()).isEqualTo(expected);
        assertThat(site.redis.keys(site.settings.namespace())).noneMatch(key -> key.endsWith("days"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void viewsAroundMidnightKeepTheirDaysThroughAnOutage(boolean ofRedis) {
        site = new Site(TestRedis.start(), TestDatabase.H2);
        site.post(1, 0L);
        site.settings = site.settings.toBuilder()
                .zone(ZoneId.of("Asia/Shanghai"))
                .timeout(ofRedis ? Duration.ofMillis(300) : Site.PATIENCE)
                .build();
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(daily().dataSource(watched));
        if (ofRedis) {
            site.redis.stop();
        } else {
            watched.watcher = (method, argument) -> {
                throw new SQLException("Connection refused", "08001");
            };
        }
        for (String time : List.of("15:59:59", "16:00:01")) {
            site.clock.set(Instant.parse("2024-03-01T" + time + "Z"));
            node.views().record(1);
        }
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);

        site.clock.advance(Duration.ofMinutes(5));
        watched.watcher = (method, argument) -> {};
        if (ofRedis) {
            site.redis.restartEmpty();
        }
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node.views()::sync);

        assertThat(table()).isEqualTo(Map.of("1 2024-03-01", 1L, "1 2024-03-02", 1L));
    }

    @Test
    void viewsOfANodeWithoutTheSettingReachTheColumnAndNoDayIsCountedTwice() {
        site = new Site();
        site.post(1, 0L);
        Running plain = site.start(site.inTable());
        Running node = site.start(daily());

        record(plain, 1, 100);
        plain.flush();
        record(node, 1, 5);
        node.views().sync();
        assertThat(table()).isEqualTo(Map.of("1 2024-03-01", 5L));

        record(node, 1, 30);
        StalledSync withoutDays = new StalledSync(site, node, "1");
        site.clock.advance(Duration.ofDays(1));
        record(node, 1, 2);
        node.flush();
        withoutDays.commit();
        node.views().sync();

        assertThat(site.stored(1)).isEqualTo(137);
        assertThat(table()).isEqualTo(Map.of("1 2024-03-01", 5L, "1 2024-03-02", 2L));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void dayThatIsLockedOrRefusedHoldsBackItsRowInBothTables(TestDatabase kind) throws Exception {
        site = new Site(kind);
        site.posts(40);
        Running node = site.start(daily());
        site.sql("alter table post_daily add constraint few check (views < 5)");
        IntStream.rangeClosed(1, 40).forEach(node.views()::record);
        node.views().sync();
        IntStream.rangeClosed(1, 40).forEach(node.views()::record);
        record(node, 2, 9);

        try (HostLock lock = new HostLock(
                site, "update post_daily set views = views + 1 where id = 1 and view_date = date '2024-03-01'")) {
            assertThatExceptionOfType(RankCacheException.class)
                    .isThrownBy(node.views()::sync)
                    .withMessageContaining("id \"2\"")
                    .withMessageNotContaining("id \"1\"");
            assertThat(site.number("select sum(view_count) from post")).isEqualTo(78);
            assertThat(site.number("select sum(views) from post_daily")).isEqualTo(78);
        }
        site.sql("alter table post_daily drop constraint few");
        node.views().sync();

        assertThat(table()).containsEntry("1 2024-03-01", 3L).containsEntry("2 2024-03-01", 11L);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void idIsTypedAsTheIdColumnAndNamesMayBeQuoted(TestDatabase kind) {
        site = new Site(kind);
        String uuid = "0b7e3f52-9c1d-4a6e-8f20-5d4c3b2a1f09";
        boolean binary = kind == TestDatabase.MYSQL;
        List<List<String>> columns = List.of(
                List.of("varchar(40)", "'it''s {\"中\", NULL}'", "it's {\"中\", NULL}"),
                List.of("char(8)", "'ab'", "ab"),
                List.of("decimal(25)", "1234567890123456789012", "01234567890123456789012"),
                List.of("date", "date '2020-02-29'", "2020-02-29"),
                List.of(
                        binary ? "binary(16)" : "uuid",
                        (binary ? "uuid_to_bin" : "") + "('" + uuid + "')",
                        uuid.toUpperCase(Locale.ROOT)));
        for (List<String> column : columns) {
            String table = "item" + columns.indexOf(column);
            site.sql("create table " + table + " (code " + column.get(0) + " primary key, view_count int)");
            site.sql("insert into " + table + " values (" + column.get(1) + ", 0)");
            Running node =
                    site.start(site.inTable().table(table).idColumn("code").dailyTable("\"Days of " + table + "\""));
            for (int sync = 0; sync < 2; sync++) {
                node.views().record(column.get(2));
                node.views().sync();
            }

            assertThat(node.views()
                            .daily(column.get(2), MARCH_1.minusDays(1), MARCH_1.plusDays(1))
                            .values())
                    .as(column.get(0))
                    .containsExactly(0L, 2L, 0L);
            assertThat(node.views().daily("no such id", MARCH_1, MARCH_1)).containsExactly(entry(MARCH_1, 0L));
            assertThat(node.counters().history("post").oldestDay(StopToken.NEVER))
                    .contains(MARCH_1);
            node.node().stop();
        }
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void tableOfTheWrongShapeStopsStartUpWithDdlThatWorks(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 0L);
        site.start(site.inTable());
        String key = ", primary key (id, view_date)";
        Map<String, String> flaws = Map.of(
                "id bigint, view_date date" + key,
                "no column views",
                "id varchar(20), view_date date, views bigint" + key,
                "column id of the wrong type",
                "id int, view_date date, views bigint" + key,
                "column id that is narrower",
                "id bigint, view_date date, views smallint" + key,
                "column views that is too narrow",
                "id bigint, view_date date, views numeric(3)" + key,
                "column views that is too narrow",
                "id bigint, view_date timestamp, views bigint" + key,
                "column view_date of the wrong type",
                "id bigint, view_date date, views bigint",
                "must be unique",
                "id bigint primary key, view_date date, views bigint, unique (id, view_date)",
                "must be unique",
                "id bigint, view_date date, views bigint, site int not null" + key,
                "has no default");
        flaws.forEach((columns, flaw) -> {
            site.sql("create table post_daily (" + columns + ")");
            assertThat(refusal(daily()).getMessage())
                    .startsWith("rankcache.views.post.daily-table:")
                    .contains(flaw, "create table");
            site.sql("drop table post_daily");
        });

        String fix = refusal(daily().createTable(false)).fix();
        fix.lines().skip(1).forEach(statement -> site.sql(statement.replace(";", "")));
        site.sql("alter table post_daily add note varchar(10) default 'x' not null");
        Running node = site.start(daily().createTable(false));
        node.views().record(1);
        node.views().sync();
        assertThat(table()).isEqualTo(Map.of("1 2024-03-01", 1L));
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({
        "MARIADB, int(11) unsigned, int unsigned, true",
        "MARIADB, bigint, bigint(11), true",
        "MARIADB, bigint(10), int, false",
        "MARIADB, int unsigned, int, false",
        "MARIADB, mediumint, int, true",
        "MYSQL, int unsigned, int, false",
        "MYSQL, int unsigned, bigint, true",
        "MYSQL, varchar(64), varchar(32), false",
        "POSTGRESQL, bigserial, bigint, true",
        "POSTGRESQL, bigserial, int, false",
        "POSTGRESQL, bigint, numeric, true",
        "POSTGRESQL, varchar(64), text, true",
        "H2, bigint, numeric(19), true",
        "H2, bigint, numeric(18), false"
    })
    void idIsWideEnoughIfItHoldsTheLargestCountedId(TestDatabase kind, String counted, String daily, boolean fits) {
        site = new Site(kind);
        site.sql("create table link (id " + counted + " primary key, view_count int)");
        site.sql("insert into link values ('1', 0)");
        site.sql("create table post_daily (id " + daily + ", view_date date, views int, primary key (id, view_date))");

        if (fits) {
            Running node = site.start(daily().table("link"));
            node.views().record(1);
            node.views().sync();
            assertThat(table()).isEqualTo(Map.of("1 2024-03-01", 1L));
        } else {
            assertThat(refusal(daily().table("link"))).hasMessageContaining("column id that is narrower");
        }
    }

    /** Such a table would merge the days of two items, or could not be joined to theirs in a rebuild. */
    @Tag("full")
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void idOfAnotherCollationStopsStartUp(TestDatabase kind) {
        site = new Site(kind);
        site.sql("create table link (id varchar(9) collate utf8mb4_bin primary key, view_count int)");
        site.sql("insert into link values ('aB', 0), ('Ab', 0)");
        site.sql("create table post_daily (id varchar(9), view_date date, views bigint, primary key (id, view_date))");

        assertThat(refusal(daily().table("link")))
                .hasMessageContainingAll("column id whose collation", "id varchar(9) collate utf8mb4_bin");

        site.sql("alter table post_daily modify id varchar(20) collate utf8mb4_bin");
        Views views = site.start(daily().table("link")).views();
        List.of("aB", "Ab", "Ab").forEach(views::record);
        views.sync();
        assertThat(table()).isEqualTo(Map.of("aB 2024-03-01", 1L, "Ab 2024-03-01", 2L));
    }

    @Test
    void syncOnH2ReadsNoEarlierDays() {
        site = new Site();
        site.posts(100);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Views views = site.start(daily().dataSource(watched)).views();
        site.sql(
                "insert into post_daily select id, dateadd(day, -x, date '2024-03-01'), 1 from post, system_range(0, 49)");
        List<String> locks = new CopyOnWriteArrayList<>();
        watched.watcher = (method, sql) -> {
            if (sql.contains("POST_DAILY") && sql.contains("for update")) {
                locks.add(sql);
            }
        };
        // These two share a shard, and so a statement.
        List.of(1, 12).forEach(views::record);
        views.sync();

        assertThat(locks).hasSize(1);
        assertThat(site.database.jdbc().queryForObject("explain analyze " + locks.get(0), String.class, 1, 12))
                .containsPattern("scanCount: \\d ");
    }

    private InvalidSettingException refusal(TestCounter definition) {
        return assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> site.start(definition))
                .actual();
    }

    @Test
    void badSettingsAndRangesAreRefusedByName() {
        site = new Site();
        assertThat(refusal(Site.counter().dailyTable("days"))).hasMessageContainingAll("daily-table", "without table");
        assertThat(refusal(site.inTable().dailyTable("days; drop table post"))).hasMessageContaining("not an SQL name");
        site.sql("create table other (id bigint primary key)");
        assertThat(refusal(site.inTable().dailyTable("other"))).hasMessageContaining("no column view_date");
        assertThat(refusal(site.inTable().dailyTable("nowhere.days"))).hasMessageContaining("cannot be created");
        assertThat(refusal(site.inTable().dailyRetention(Duration.ofDays(9))))
                .hasMessageContaining("without daily-table");
        assertThat(refusal(daily().dailyRetention(Duration.ofMinutes(6)))).hasMessageContaining("whole number of days");
        assertThat(refusal(site.inTable().dailyTable("POST"))).hasMessageContaining("is the counter's own table");
        assertThat(refusal(site.inTable().board("hot", 1).scopeColumn("hot", "topic")))
                .hasMessageStartingWith("rankcache.boards.hot.scope-column: \"topic\" is not a column");
        assertThat(refusal(Site.counter().board("hot", 1).scopeColumn("hot", "topic")))
                .hasMessageContaining("needs a table");

        Views plain = site.start(site.inTable()).views();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> plain.daily(1, MARCH_1, MARCH_1))
                .withMessageContaining("rankcache.views.post.daily-table");
        Views views = site.start(daily()).views();
        assertThat(views.daily(1, MARCH_1.minusYears(10), MARCH_1)).hasSize(3654);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> views.daily(1, MARCH_1.minusYears(10).minusDays(1), MARCH_1))
                .withMessageContaining("more than 10 years");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> views.daily(1, MARCH_1, MARCH_1.minusDays(1)))
                .withMessageContaining("is after the last");
        assertThatIllegalArgumentException().isThrownBy(() -> views.daily(1, LocalDate.MAX, LocalDate.MAX));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void oldDaysAreDeletedAtStartUpAndWhenADayBegins(TestDatabase kind) throws Exception {
        site = new Site(kind);
        List<Running> nodes = IntStream.range(0, 3)
                .mapToObj(i -> site.create(daily(), site.redis.connectionFactory()))
                .toList();
        Site.inParallel(3, i -> nodes.get(i).node().start(List.of(nodes.get(i).counters())));
        site.posts(300);
        IntStream.range(0, 12)
                .forEach(age -> site.sql(
                        "insert into post_daily select id, date '" + MARCH_1.minusDays(age) + "', 1 from post"));

        site.start(daily().dailyRetention(Duration.ofDays(3)));
        eventually().until(() -> site.number("select count(*) from post_daily") == 4 * 300);

        site.clock.advance(Duration.ofDays(1));
        eventually().until(() -> site.number("select count(*) from post_daily") == 3 * 300);
        assertThat(site.number("select count(*) from post_daily where view_date >= date '2024-02-28'"))
                .isEqualTo(3 * 300);
    }

    @Tag("full")
    @Test
    void healthShowsThatOldDaysCannotBeDeleted() {
        site = new Site();
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(daily().dataSource(watched).dailyRetention(Duration.ofDays(3)));
        site.sql("insert into post_daily values (1, date '" + MARCH_1 + "', 1)");
        site.sql("create table report (id bigint, view_date date, foreign key (id, view_date) references post_daily)");
        site.sql("insert into report select id, view_date from post_daily");

        site.clock.advance(Duration.ofDays(4));
        eventually()
                .untilAsserted(() -> assertThat(node.part().behind().orElse("")).contains("old days", "REPORT"));

        // The retry finds that another node is deleting them, which then stops.
        String lease = site.keys().syncLease() + ":retention";
        Leases.Held other = eventually()
                .until(() -> node.node().leases().tryAcquire(lease), Optional::isPresent)
                .orElseThrow();
        site.sql("drop table report");
        AtomicInteger runs = new AtomicInteger();
        watched.watcher = (method, sql) -> runs.addAndGet(method.equals("createStatement") ? 1 : 0);
        // Each run begins with one query, so the first of these two has ended.
        eventually().until(() -> runs.get() >= 2);
        assertThat(table()).isNotEmpty();
        other.close();
        eventually().until(() -> table().isEmpty() && node.part().behind().isEmpty());
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void pointsFollowTheScopeColumnWithOneQueryForManyViews(TestDatabase kind) {
        site = new Site(kind);
        site.posts(2);
        site.sql("alter table post add topic varchar(10)");
        site.sql("update post set topic = 'java' where id = 1");
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running node = site.start(site.inTable()
                .dataSource(watched)
                .board("hot", 2)
                .scopeColumn("hot", "Topic")
                .board("plain", 1));
        AtomicInteger queries = new AtomicInteger();
        watched.watcher = (method, sql) -> queries.addAndGet(
                method.equals("prepareStatement")
                                && sql.toLowerCase(Locale.ROOT).contains("topic")
                        ? 1
                        : 0);

        for (int round = 0; round < 20; round++) {
            List.of(1, 2).forEach(node.views()::record);
            node.send();
        }
        node.flush();
        assertThat(queries.get()).isBetween(1, 2);
        site.sql("update post set topic = 'go' where id = 1");
        node.views().record(1);
        node.flush();

        Map<String, Double> sums = new TreeMap<>();
        site.points.forEach(given ->
                sums.merge(given.board() + "/" + given.scope() + "/" + given.id(), given.points(), Double::sum));
        assertThat(sums)
                .isEqualTo(Map.of(
                        "hot/java/1",
                        40.0,
                        "hot/go/1",
                        2.0,
                        "hot/null/2",
                        40.0,
                        "plain/null/1",
                        21.0,
                        "plain/null/2",
                        20.0));
    }
}
