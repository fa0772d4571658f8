package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.Ranking;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.RealData;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Boards that views feed, and the daily table that lets them outlast Redis. */
class MostReadTests extends Drill {

    private static final Duration SLOW_START = Duration.ofMinutes(2);

    private final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");

    private final AtomicInteger pageSize = new AtomicInteger(2000);

    private void openMostRead(TestDatabase kind, String windows) {
        open(RedisStack.configured(), kind);
        blog.set("boards.read.windows", windows)
                .set("views.post.boards.read", "1")
                .set("follow-interval", "300ms")
                .set("follow-budget", "100%")
                .set("timeout", "10s");
    }

    private static void view(Host host, Object id, int times) {
        IntStream.range(0, times).forEach(i -> host.views().record(id));
    }

    /**
     * Asks for a page of a new size each time, since a ranking that waits for its rebuild repeats an earlier answer.
     */
    private void assertScores(Supplier<Ranking> ranking, Map<String, Long> expected) {
        eventually()
                .ignoreExceptionsInstanceOf(RankCacheException.class)
                .untilAsserted(() -> assertThat(ranking.get().page(0, pageSize.incrementAndGet()).stream()
                                .collect(toMap(RankEntry::id, entry -> Math.round(entry.score()))))
                        .isEqualTo(expected));
    }

    @ParameterizedTest
    @MethodSource("io.github.rankcache.testing.TestDatabase#all")
    void wipeRestoresOldCountsRecentDaysScopesAndComments(TestDatabase kind) {
        openMostRead(kind, "7d, all");
        blog.jdbc.execute("alter table post add topic varchar(20)");
        blog.jdbc.update("update post set topic = 'java' where id in (1, 2)");
        blog.jdbc.update("update post set view_count = 1000 where id = 2");
        List.of(2, 2, 2, 3)
                .forEach(post -> blog.insertComment(post, clock.instant().minus(Duration.ofDays(1))));
        blog.set("views.post.daily-table", "post_daily")
                .set("boards.read.scope-column", "topic")
                .set("boards.read.roll-up", "true")
                .set("boards.mixed.windows", "7d")
                .set("views.post.boards.mixed", "1")
                .set(
                        "boards.mixed.query",
                        "select post_id as id, 10 as points, created_at as event_time from comment where created_at >= :since and created_at < :until");
        Host host = blog.start(clock);
        Board read = host.board("read");
        assertThat(Host.scores(read.window("all"))).isEqualTo(Map.of("2", 1000L));

        view(host, 1, 100);
        view(host, 2, 5);
        view(host, 4, 7);
        view(host, 999, 3);
        host.views().sync();
        host.flush();
        Runnable check = () -> {
            assertScores(() -> read.window("all"), Map.of("1", 100L, "2", 1005L, "4", 7L));
            assertScores(() -> read.window("7d"), Map.of("1", 100L, "2", 5L, "4", 7L));
            assertScores(() -> read.scope("java").window("7d"), Map.of("1", 100L, "2", 5L));
            assertScores(() -> host.board("mixed"), Map.of("1", 100L, "2", 35L, "3", 10L, "4", 7L));
        };
        check.run();
        redis.flushAll();
        check.run();

        blog.jdbc.update("update post set topic = 'go' where id = 1");
        blog.jdbc.update("delete from post where id = 4");
        assertScores(() -> read.window("7d"), Map.of("1", 100L, "2", 5L));
        assertScores(() -> read.scope("go").window("7d"), Map.of("1", 100L));

        clock.advance(Duration.ofDays(7));
        view(host, 1, 2);
        assertScores(() -> read.scope("go").window("all"), Map.of("1", 102L));
        assertScores(() -> read.scope("java").window("all"), Map.of("2", 1005L));
        assertScores(() -> read.window("7d"), Map.of("1", 2L));
    }

    @Test
    void turningTheTableOnKeepsLastWeeksPoints() {
        openMostRead(TestDatabase.H2, "7d");
        try (Host before = blog.start(clock)) {
            view(before, 1, 40);
            assertThatException()
                    .isThrownBy(() -> before.bean(RankService.class).rebuild("read"))
                    .withMessageContaining("daily-table");
        }
        clock.advance(Duration.ofDays(2));

        Host host = blog.set("views.post.daily-table", "post_daily").start(clock);
        view(host, 1, 5);
        host.bean(RankService.class).rebuild("read");
        assertThat(Host.scores(host.board("read"))).isEqualTo(Map.of("1", 45L));
        LocalDate today = LocalDate.parse("2026-03-12");
        assertThat(host.views().daily(1, today.minusDays(2), today).values()).containsExactly(0L, 0L, 5L);
    }

    @Test
    void viewsOfANodeWithoutSqlGiveTheirPointsOnce() {
        openMostRead(TestDatabase.H2, "7d");
        blog.set("views.post.daily-table", "post_daily");
        Host rebuilding = blog.start(clock);
        AtomicBoolean away = new AtomicBoolean();
        Host cutOff = blog.start(clock, new DelegatingDataSource(database.dataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                if (away.get()) {
                    throw new SQLException("Connection refused", "08001");
                }
                return super.getConnection();
            }
        });
        away.set(true);
        view(cutOff, 1, 5);
        eventually().until(() -> rebuilding.views().count(1) == 5);

        rebuilding.bean(RankService.class).rebuild("read");
        assertThat(Host.scores(rebuilding.board("read"))).isEqualTo(Map.of("1", 5L));

        away.set(false);
        view(cutOff, 2, 1);
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(cutOff.views()::sync);
        cutOff.flush();
        assertThat(Host.scores(rebuilding.board("read"))).isEqualTo(Map.of("1", 5L, "2", 1L));
    }

    @Test
    void addedWindowIsFilledFromTheTable() {
        openMostRead(TestDatabase.H2, "day");
        blog.set("views.post.daily-table", "post_daily");
        try (Host before = blog.start(clock)) {
            for (int day = 0; day < 10; day++) {
                clock.advance(Duration.ofDays(1));
                view(before, 1 + day % 2, 3);
            }
        }

        Host host = blog.set("boards.read.windows", "day, 7d, all").start(clock);

        assertScores(() -> host.board("read").window("7d"), Map.of("1", 9L, "2", 12L));
        assertScores(() -> host.board("read").window("all"), Map.of("1", 15L, "2", 15L));
    }

    @Tag("full")
    @Test
    void accessLogReplayedWithKillsAndWipesEqualsGroupBy() {
        List<Map<String, String>> log = RealData.rows("views.csv").stream()
                .sorted(Comparator.comparing(row -> row.get("at")))
                .toList();
        openMostRead(TestDatabase.POSTGRESQL, "day, 2d, 7d, all");
        blog.jdbc.execute("create table log (at timestamptz, path text)");
        blog.jdbc.batchUpdate(
                "insert into log values (cast(? as timestamptz), ?)",
                log.stream()
                        .map(row -> new Object[] {row.get("at"), row.get("path")})
                        .toList());
        blog.jdbc.execute(
                "create table page (path varchar(200) primary key, section text, view_count bigint default 0);"
                        + "insert into page select distinct path, nullif(split_part(path, '/', 2), '') from log");
        blog.set("zone", "Asia/Shanghai")
                .set("lease-time", "5s")
                .set("views.post.table", "page")
                .set("views.post.id-column", "path")
                .set("views.post.daily-table", "page_daily")
                .set("boards.read.scope-column", "section")
                .set("boards.read.roll-up", "true");
        clock.set(Instant.parse(log.get(0).get("at")));
        ViewingNode other = closeLater(new ViewingNode(blog, clock.instant()));
        Host host = blog.start(clock);
        int kills = Integer.getInteger("rankcache.test.replay-kills", 2);
        List<List<Map<String, String>>> parts = IntStream.range(0, 20)
                .mapToObj(i -> log.subList(log.size() * i / 20, log.size() * (i + 1) / 20))
                .toList();

        for (int part = 0; part < parts.size(); part++) {
            other.send(clock.instant(), "flush");
            other.await(SLOW_START);
            for (Map<String, String> row : parts.get(part)) {
                clock.set(Instant.parse(row.get("at")));
                if (row.get("visitor").hashCode() % 2 == 0) {
                    host.views().record(row.get("path"));
                } else {
                    other.send(clock.instant(), "view " + row.get("path"));
                }
            }
            host.flush();
            other.send(clock.instant(), "flush");
            other.await(SLOW_START);
            if (part * kills / parts.size() != (part + 1) * kills / parts.size()) {
                killInASync(other);
                other = closeLater(new ViewingNode(blog, clock.instant()));
            }
            if (part % 10 == 7) {
                host.views().sync();
                checkWindows(host);
                redis.flushAll();
                checkWindows(host);
            }
        }
        host.views().sync();

        assertThat(blog.totals("select id || ' ' || view_date, views from page_daily"))
                .isEqualTo(blog.totals(
                        "select path || ' ' || date(at at time zone 'Asia/Shanghai'), count(*) from log group by 1"));
        assertThat(blog.totals("select path, view_count from page"))
                .isEqualTo(blog.totals("select path, count(*) from log group by 1"))
                .containsEntry("/", 575L);
        checkWindows(host);
    }

    /** Kills the node as soon as some batch has been committed, or when there is none to wait for. */
    private void killInASync(ViewingNode node) {
        Supplier<Long> batches = () -> blog.jdbc.queryForObject("select sum(seq) from rankcache_sync", Long.class);
        long before = batches.get();
        int lines = node.jvm.lines().size();
        node.send(clock.instant(), "sync");
        eventually()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> batches.get() != before || node.jvm.lines().size() > lines);
        node.jvm.kill();
    }

    private void checkWindows(Host host) {
        LocalDate today = LocalDate.ofInstant(clock.instant(), ZoneId.of("Asia/Shanghai"));
        Map.of("day", 1, "2d", 2, "7d", 7, "all", 999).forEach((window, days) -> {
            String query = "select id, sum(views) from page_daily join page on path = id where view_date > '"
                    + today.minusDays(days) + "'";
            assertScores(() -> host.board("read").window(window), blog.totals(query + " group by id"));
            assertScores(
                    () -> host.board("read").scope("blog").window(window),
                    blog.totals(query + " and section = 'blog' group by id"));
        });
    }

    /** {@code -Drankcache.test.daily-rows=10000000} runs it at full size. */
    @Tag("full")
    @Test
    void yearOfDailyRowsIsRebuiltInASmallHeap() {
        int posts = Integer.getInteger("rankcache.test.daily-rows", 73_000) / 365 + 1;
        openMostRead(TestDatabase.POSTGRESQL, "7d, 365d, all");
        blog.jdbc.execute(
                "create table page as select id, cast(0 as bigint) as view_count from generate_series(1, " + posts
                        + ") id;"
                        + "create table page_daily as select id, date '2026-03-10' - age as view_date, cast(1 + (id + age) % 7 + id % 100 as bigint) as views from generate_series(0, 364) age, page;"
                        + "update page set view_count = total from (select id as of, sum(views) as total from page_daily group by id) t where id = of;"
                        + "alter table page add primary key (id); alter table page_daily add primary key (id, view_date); analyze");
        blog.set("views.post.table", "page")
                .set("views.post.daily-table", "page_daily")
                .set("startup-timeout", "30m");
        redis.masters().forEach(master -> master.call("CONFIG", "SET", "slowlog-max-len", 100_000));
        long began = System.nanoTime();

        ViewingNode small = closeLater(new ViewingNode(blog, clock.instant()));
        small.send(clock.instant(), "flush");
        small.await(Duration.ofMinutes(30));

        RedisNode server = redis.masters().get(0);
        System.out.printf(
                "Rebuilt %d daily rows in %d s. Commands over 10 ms: %s. %s%n",
                posts * 365L,
                Duration.ofNanos(System.nanoTime() - began).toSeconds(),
                server.call("SLOWLOG", "LEN"),
                server.text("INFO", "all")
                        .lines()
                        .filter(line -> line.contains("_evalsha")
                                || line.startsWith("used_memory_human")
                                || line.startsWith("used_cpu_user:"))
                        .toList());
        small.jvm.kill();
        Board read = blog.start(clock).board("read");
        Map.of("7d", 7, "365d", 365, "all", 365).forEach((window, days) -> {
            Map<String, Long> scores = new TreeMap<>();
            for (int offset = 0; offset < posts; offset += 5000) {
                read.window(window)
                        .page(offset, 5000)
                        .forEach(entry -> scores.put(entry.id(), Math.round(entry.score())));
            }
            assertThat(scores)
                    .hasSize(posts)
                    .isEqualTo(
                            blog.totals("select id, sum(views) from page_daily where view_date > date '2026-03-10' - "
                                    + days + " group by id"));
        });
    }
}
