package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Following while Redis loses data, queries fail, clocks are wrong and nodes disagree. */
class FollowFaultsTests extends FollowTestBase {

    @Test
    void aRedisThatGoesBackInTimeIsCheckedAtOnce() {
        TestRedis own = closing(TestRedis.start(RedisStack.configured().with(RedisStack.Topology.STANDALONE)));
        settings = settings.toBuilder().followInterval(Duration.ofHours(1)).build();
        BoardBuilder definition = following("7d").hiddenQuery("select id from post where spam = 1");
        comment(1, 5, daysAgo(1));
        comment(2, 3, daysAgo(1));
        TestBoard node = closing(new TestBoard(own.connectionFactory(), settings, clock, definition))
                .start();
        own.snapshot();
        Object beat = beat(own);
        comment(2, 10, daysAgo(2));
        node.board.add(2, 10, daysAgo(2));
        sql("update post set spam = 1 where id = 1");
        node.board.hide(1);
        assertThat(node.top("7d")).containsExactly("1:2=13");
        eventually().until(() -> !beat.equals(beat(own)));
        Object later = beat(own);
        eventually().until(() -> !later.equals(beat(own)));

        own.restartFromSnapshot();

        eventually()
                .ignoreExceptions()
                .until(() -> own.template().opsForHash().hasKey(namespace + ":follow:1", "lost"));
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(lines(node.board.top(7))).containsExactly("1:2=13"));
    }

    private Object beat(TestRedis server) {
        return server.template().opsForHash().get(namespace + ":follow:1", "beat");
    }

    @ParameterizedTest
    @EnumSource(Ties.class)
    void anyOneLostKeyIsMended(Ties ties) {
        BoardBuilder definition = following("2d, all").ties(ties);
        comment(1, 5, daysAgo(1));
        comment(2, 3, daysAgo(0));
        TestBoard node = start(definition);

        for (String key : dataKeys()) {
            redis.template().delete(key);
            awaitCheck(node);
            assertThat(node.top("2d")).as(key).containsExactly("1:1=5", "2:2=3");
            assertThat(node.top("all")).as(key).containsExactly("1:1=5", "2:2=3");
        }

        clock.advance(Duration.ofDays(1));
        awaitTop(node, "2d", "1:2=3");
    }

    @Test
    void aQueryThatIsSuddenlyRefusedChangesNothingAndShowsInHealth() {
        BoardBuilder definition = following("7d");
        comment(1, 5, daysAgo(1));
        TestBoard node = start(definition);
        LogCapture log = closing(LogCapture.start());

        sql("alter table comment rename to away");
        eventually().until(() -> node.metrics().activities().get("rebuild").failures() >= 3);

        assertThat(node.metrics().behind().orElseThrow())
                .contains("a check failed")
                .containsIgnoringCase("comment");
        assertThat(node.top("7d")).containsExactly("1:1=5");
        assertThat(log.warnings())
                .filteredOn(line -> line.startsWith("Checking board hot"))
                .hasSize(1);

        sql("update away set points = 6");
        sql("alter table away rename to comment");
        awaitTop(node, "7d", "1:1=6");
        eventually().until(() -> node.metrics().behind().isEmpty());
    }

    @Test
    @Tag("full")
    void aQueryThatHangsChangesNothingAndShowsInHealth() {
        settings = settings.toBuilder().leaseTime(Duration.ofSeconds(4)).build();
        BoardBuilder definition = following("7d");
        comment(1, 5, daysAgo(1));
        AtomicReference<CompletableFuture<Void>> answer =
                new AtomicReference<>(CompletableFuture.completedFuture(null));
        TestBoard node = start(definition.dataSource(new DelegatingDataSource(database.dataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                answer.get().join();
                return super.getConnection();
            }
        }));
        closing(() -> answer.get().complete(null));

        answer.set(new CompletableFuture<>());
        awaitHealth(node, "overdue");
        assertThat(node.top("7d")).containsExactly("1:1=5");

        answer.get().complete(null);
        eventually().until(() -> node.metrics().behind().isEmpty());
    }

    @Test
    @Tag("full")
    void aLockedTableHoldsUpOnlyTheChecksThatReadIt() throws SQLException {
        BoardBuilder definition =
                following("7d", TestDatabase.POSTGRESQL).hiddenQuery("select id from post where spam = 1");
        comment(1, 5, daysAgo(1));
        TestBoard node = start(definition);
        clock.advance(Duration.ofSeconds(10));

        try (Connection migration = database.dataSource().getConnection();
                Statement statement = migration.createStatement()) {
            migration.setAutoCommit(false);
            statement.execute("lock table comment");
            String waiting = "select count(*) from pg_locks where not granted and relation = 'comment'::regclass";
            eventually().until(() -> database.jdbc().queryForObject(waiting, Long.class) == 2);
            sql("update post set spam = 1");

            awaitTop(node, "7d");
            migration.rollback();
        }

        sql("update post set spam = 0");
        comment(1, 1, daysAgo(1));
        awaitTop(node, "7d", "1:1=6");
    }

    @Test
    @Tag("full")
    void whatAQueryWritesIsRolledBack() {
        BoardBuilder definition = following("7d", TestDatabase.POSTGRESQL);
        comment(1, 1, daysAgo(1));
        sql("create function tidy() returns int language sql as 'delete from comment; select 1'");
        TestBoard node = start(definition.query("select tidy() as id, now() as event_time"));

        awaitCheck(node);

        assertThat(database.jdbc().queryForObject("select count(*) from comment", Long.class))
                .isOne();
    }

    @Test
    void whatANodeADayAheadDidIsUndone() {
        BoardBuilder definition = following("day, all, decay-1h");
        comment(1, 4, clock.instant());
        try (TestBoard ahead = new TestBoard(
                redis.connectionFactory(), settings, Clock.offset(clock, Duration.ofDays(1)), definition)) {
            ahead.start().board.add(2, 1);
            awaitCheck(ahead);
        }

        TestBoard node = start(definition);
        clock.advance(Duration.ofSeconds(1));
        comment(3, 1, clock.instant());

        awaitTop(node, "day", "1:1=4", "2:3=1");
        eventually()
                .untilAsserted(() -> assertThat(node.board.window("decay-1h").top(9))
                        .extracting(entry -> Math.round(entry.score()))
                        .containsExactly(4L, 1L));
    }

    @Test
    void passesThatRedisDatedADayAheadPutNothingOff() {
        TestBoard first = start(following("7d"));
        first.close();
        String log = namespace + ":follow:1";
        String tomorrow = Long.toString(System.currentTimeMillis() + 86_400_000);
        redis.template()
                .<String, String>opsForHash()
                .entries(log)
                .forEach((field, value) ->
                        redis.template().opsForHash().put(log, field, value.replaceFirst("\\d+", tomorrow)));
        comment(1, 1, daysAgo(1));

        awaitTop(start(following("7d")), "7d", "1:1=1");
    }

    @Test
    void aScheduleIsNotPutOffByANodeThatWasADayAhead() {
        BoardBuilder hourly = following("all").rebuild("1h");
        new TestBoard(redis.connectionFactory(), settings, Clock.offset(clock, Duration.ofDays(1)), hourly)
                .start()
                .close();
        comment(1, 1, daysAgo(1));

        awaitTop(start(hourly), "all", "1:1=1");
    }

    @Test
    void aFirstLoadThatWasCutShortIsDoneUpToTheNextStart() {
        BoardBuilder definition = following("7d").rebuild("none");
        assertThat(start(TestBoard.windows("7d").source((since, until) -> {
                            throw new IllegalStateException("down");
                        }))
                        .metrics()
                        .behind())
                .isPresent();
        clock.advance(Duration.ofDays(1));
        comment(1, 1, clock.instant().minusSeconds(60));

        assertThat(start(definition).top("7d")).containsExactly("1:1=1");
    }

    @Test
    @Tag("full")
    void nodesReturnToTheirOwnScoreOnceAnOldNodeHasStopped() {
        settings = settings.toBuilder().leaseTime(Duration.ofSeconds(5)).build();
        BoardBuilder highest = following("7d").score(Score.HIGHEST);
        comment(1, 5, daysAgo(1));
        comment(1, 3, daysAgo(1));
        TestBoard fresh = start(highest);

        try (TestBoard old = start(following("7d"))) {
            assertThat(old.top("7d")).containsExactly("1:1=8");
            comment(2, 1, daysAgo(1));
            awaitTop(fresh, "7d", "1:1=8", "2:2=1");
        }

        awaitTop(fresh, "7d", "1:1=5", "2:2=1");
        comment(2, 9, daysAgo(1));
        awaitTop(fresh, "7d", "1:2=9", "2:1=5");
    }
}
