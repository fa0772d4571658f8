package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.core.HashOperations;

/** A board comes to equal its query, with calls and without. */
class FollowTests extends FollowTestBase {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    @ParameterizedTest
    @MethodSource(ALL)
    void bulkDeletesCascadesAndOtherProgramsRowsShow(TestDatabase kind) {
        BoardBuilder definition = following("7d, all", kind);
        comment(1, 50, daysAgo(1));
        comment(2, 30, daysAgo(2));
        comment(3, 1, daysAgo(3));
        TestBoard node = start(definition);
        assertThat(node.top("7d")).containsExactly("1:1=50", "2:2=30", "3:3=1");

        sql("delete from comment where post_id = 1");
        sql("delete from post where id = 2");
        comment(3, 60, daysAgo(2));
        comment(4, 7, daysAgo(100));
        clock.advance(Duration.ofSeconds(30));
        comment(5, 2, clock.instant());
        node.board.add(6, -10, daysAgo(1));

        awaitTop(node, "7d", "1:3=61", "2:5=2");
        awaitTop(node, "all", "1:3=61", "2:4=7", "3:5=2");
        assertThat(node.metric("boards.corrected")).isPositive();
        assertThat(node.metrics().describe()).containsKeys("checkedAt", "corrected");
        assertThat(node.metrics().behind()).isEmpty();
    }

    @Test
    void theQueryHasTheLastWordOnRemoveAndClear() {
        BoardBuilder definition = following("7d");
        comment(1, 5, daysAgo(1));
        comment(2, 3, daysAgo(1));
        TestBoard node = start(definition);

        node.board.remove(1);
        node.board.clear();

        awaitTop(node, "7d", "1:1=5", "2:2=3");
    }

    @Test
    void aBackdatedCallThatArrivesAfterItsRowWasReadIsMendedByTheNextCheck() {
        settings = settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        TestBoard node = start(following("7d"));
        comment(1, 1, daysAgo(1));
        awaitTop(node, "7d", "1:1=1");

        node.board.add(1, 1, daysAgo(1));
        node.ranks.flush();
        awaitCheck(node);

        assertThat(node.top("7d")).containsExactly("1:1=1");
    }

    @Test
    void aChangedWeightHasAppliedWhenStartUpEnds() {
        BoardBuilder definition = following("7d");
        comment(1, 2, daysAgo(1));
        settings = settings.toBuilder().followInterval(Duration.ofHours(1)).build();
        start(definition.query(QUERY.replace("points,", "3 + 10 * points as points,")))
                .close();
        LogCapture log = closing(LogCapture.start());

        TestBoard node = start(definition.query(QUERY.replace("points,", "3 + 100 * points as points,")));

        assertThat(node.top("7d")).containsExactly("1:1=203");
        assertThat(log.messages()).anyMatch(line -> line.startsWith("Checked board hot"));
    }

    @Test
    void anEventInTheFutureShowsWhenItsTimeComes() {
        TestBoard node = start(following("7d, all"));
        Instant tomorrow = clock.instant().plus(Duration.ofDays(1));
        comment(1, 1, tomorrow);
        node.board.add(1, 1, tomorrow);
        comment(2, 2, clock.instant().plusSeconds(200));
        awaitCheck(node);
        assertThat(node.top("all")).isEmpty();

        clock.advance(Duration.ofSeconds(200));
        awaitTop(node, "all", "1:2=2");
        clock.set(tomorrow);
        awaitTop(node, "7d", "1:2=2", "2:1=1");
        assertThatIllegalArgumentException().isThrownBy(() -> node.board.add(1, Double.NaN, tomorrow.plusSeconds(999)));
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void aQueryWithoutTimeRanksAColumnOrAFormula(TestDatabase kind) {
        BoardBuilder definition = following("all", kind);
        sql("update post set likes = 9 * id where id < 3");
        TestBoard node = start(definition.query("select id, likes as points from post"));
        assertThat(node.top("all")).containsExactly("1:2=18", "2:1=9");

        sql("update post set likes = 30 where id = 1");
        awaitTop(node, "all", "1:1=30", "2:2=18");
        node.close();

        assertThat(start(definition.query(
                                "select id, (likes - 1) / power(id + 2, 1.8) as points from post where likes > 0"))
                        .board
                        .top(9))
                .extracting(RankEntry::score)
                .containsExactly(Score.round(29 / Math.pow(3, 1.8)), Score.round(17 / Math.pow(4, 1.8)));
    }

    @Test
    void aQueryWithoutTimeIsRefusedForOtherWindows() {
        String likes = "select id, likes as points from post";
        assertThatThrownBy(() -> start(following("7d, all").query(likes)))
                .hasMessageContainingAll("event_time", "windows: all");
        assertThatThrownBy(() -> start(following("all").ties(Ties.FIRST).query(likes)))
                .hasMessageContaining("ties: first needs");
        assertThat(Stream.of(likes, "select id, a * b as points from t", QUERY, "select c.* from c", "SELECT * FROM c")
                        .flatMap(query -> BoardDefinition.defaultWindows(query).stream()))
                .containsExactly("all", "all", "7d", "7d", "7d");
    }

    @Test
    void hiddenIdsFollowTheirQueryAndOthersStayHidden() {
        BoardBuilder definition = following("7d").hiddenQuery("select id from post where spam = 1");
        IntStream.rangeClosed(1, 3).forEach(post -> comment(post, post, daysAgo(1)));
        TestBoard node = start(definition);
        node.board.hide(1);
        node.ranks.flush();

        sql("update post set spam = 1 where id = 3");
        awaitTop(node, "7d", "1:2=2", "2:1=1");
        sql("update post set spam = 0");
        awaitTop(node, "7d", "1:3=3", "2:2=2", "3:1=1");
    }

    @Test
    void aQueryThatGivesOnlyUnusableRowsIsRefusedAndOneThatGivesSomeIsNot() {
        BoardBuilder definition = following("7d");
        comment(1, 1, daysAgo(1));
        sql("update comment set points = null");

        assertThatThrownBy(() -> start(definition))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContainingAll("hot.query", "is not null");

        comment(2, 2, daysAgo(1));
        TestBoard node = start(definition);
        assertThat(node.top("7d")).containsExactly("1:2=2");
        sql("delete from comment where post_id = 2");
        awaitTop(node, "7d");
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void timeStampsWithoutAZoneAreInTheSqlZone(TestDatabase kind) {
        BoardBuilder definition = following("1h, all", kind);
        ZoneId zone = ZoneId.of("Pacific/Honolulu");
        settings = settings.toBuilder().sqlZone(zone).build();
        clock.advance(Duration.ofMinutes(10));
        sql("insert into comment values (1, 1, null, '2026-03-10 02:05:00'), (2, 1, null, '2026-03-10 12:05:00')");
        TestBoard node = start(definition);

        sql("insert into comment values (3, 2, null, '2026-03-10 02:10:30')");
        clock.advance(Duration.ofSeconds(40));

        awaitTop(node, "1h", "1:3=2", "2:1=1");
        awaitTop(node, "all", "1:3=2", "2:1=1");
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void aQueryWithoutSinceAndALateCommitAreFollowed(TestDatabase kind) {
        TestBoard node = start(
                following("7d", kind).query("select post_id as id, created_at as event_time from comment -- all"));
        clock.advance(Duration.ofSeconds(40));
        comment(1, 1, clock.instant());
        awaitTop(node, "7d", "1:1=1");

        comment(1, 1, clock.instant().minusSeconds(30));

        awaitTop(node, "7d", "1:1=2");
    }

    @Test
    void anIdThatIsWrittenWithoutPauseIsNeverOff() throws Exception {
        BoardBuilder definition = following("7d, all");
        Clock real = Clock.systemUTC();
        List<TestBoard> nodes = Stream.generate(() -> closing(
                        new TestBoard(redis.connectionFactory(), settings, real, definition, Duration.ofSeconds(3))))
                .limit(2)
                .toList();
        nodes.forEach(TestBoard::start);
        comment(2, 1, real.instant().plusSeconds(240));
        nodes.get(0)
                .board
                .add(
                        2,
                        1,
                        database.jdbc()
                                .queryForObject("select created_at from comment", Timestamp.class)
                                .toInstant());
        CompletableFuture<Long> rebuilt = CompletableFuture.supplyAsync(
                () -> nodes.get(1).ranks.rebuild("hot"), task -> new Thread(task).start());

        for (int written = 1; !rebuilt.isDone() || written % 500 != 0; written++) {
            Instant now = real.instant().truncatedTo(ChronoUnit.MILLIS);
            comment(1, 1, now);
            nodes.get(0).board.add(1, 1, now);
            assertThat(nodes.get(0)
                            .board
                            .window(written % 2 == 0 ? "7d" : "all")
                            .find(1)
                            .orElseThrow()
                            .score())
                    .isEqualTo(written);
        }

        assertThat(rebuilt.get()).isNotNegative();
        assertThat(nodes.get(1).board.find(2).orElseThrow().score()).isOne();
    }

    /** Passes run only when the test makes them due, and each ends between a call and its row. */
    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void callsThatAreASecondFromTheirRowsAreNeitherUndoneNorDoubled(int rowAfterCall) {
        settings = settings.toBuilder().followInterval(Duration.ofHours(1)).build();
        TestBoard node = start(following("7d"));
        String pass = new BoardKeys(namespace, "hot").lease("events");
        HashOperations<String, String, String> hashes = redis.template().opsForHash();
        eventually().until(() -> hashes.hasKey(namespace + ":follow:1", pass));

        for (int round = 1; round <= 3; round++) {
            Instant called = clock.instant().plusSeconds(20);
            node.board.add(1, 1, called);
            comment(1, 1, called.plusSeconds(rowAfterCall));
            comment(2, 2, called.minusSeconds(5));
            node.ranks.flush();
            clock.set(called.plusSeconds(Math.min(rowAfterCall, 0)));
            hashes.delete(namespace + ":follow:1", pass);
            eventually().until(() -> hashes.hasKey(namespace + ":follow:1", pass));

            assertThat(node.top("7d")).containsExactly("1:2=" + 2 * round, "2:1=" + round);
        }
    }

    @Test
    void callsThatTheQueryKeepsUndoingShowInHealthOnEveryNode() {
        TestBoard node = start(following("7d"));
        TestBoard other = start(following("7d"));

        eventually().until(() -> {
            clock.advance(Duration.ofSeconds(1));
            node.board.add(1, 1, clock.instant().plusSeconds(1));
            node.ranks.flush();
            return other.metrics().behind().orElse("").contains("add calls keep being undone");
        });

        eventually().until(() -> {
            clock.advance(Duration.ofSeconds(1));
            comment(1, 1, clock.instant().plusSeconds(1));
            node.board.add(1, 1, clock.instant().plusSeconds(1));
            node.ranks.flush();
            return other.metrics().behind().isEmpty();
        });
    }

    @Test
    void anUnchangedBoardCostsNoWrite() {
        TestRedis own = closing(TestRedis.start());
        BoardBuilder definition =
                following("7d, 24h, all, decay-6h").rollUp(true).hiddenQuery("select id from post where id = 2");
        IntStream.rangeClosed(1, 9)
                .forEach(post -> comment(post, post, daysAgo(post - 1).minusSeconds(99)));
        sql("update comment set category = 'java' where post_id < 5");
        TestBoard node = closing(new TestBoard(own.connectionFactory(), settings, clock, definition))
                .start();
        assertThat(lines(node.board.scope("java").top(1))).containsExactly("1:4=4");
        awaitCheck(node);
        double corrected = node.metric("boards.corrected");
        own.masters().forEach(master -> master.call("CONFIG", "RESETSTAT"));

        awaitCheck(node);

        assertThat(own.masters().stream()
                        .map(master -> master.text("INFO", "commandstats"))
                        .collect(Collectors.joining()))
                .contains("cmdstat_zscan")
                .doesNotContain("cmdstat_zadd", "cmdstat_zrem", "cmdstat_hmset", "cmdstat_hincrby");
        assertThat(node.metric("boards.corrected")).isEqualTo(corrected);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @Tag("full")
    void aLargeBoardIsCheckedABucketAtATime(TestDatabase kind) {
        BoardBuilder definition = following("3d, all", kind).rollUp(true);
        LongStream.range(0, 10).forEach(day -> comment(1 + (int) day % 3, 1, daysAgo((int) day)));
        sql("update comment set category = 'java' where post_id = 1");
        IntStream.range(0, 15).forEach(i -> sql("insert into comment select * from comment"));
        TestBoard node = start(definition);
        assertThat(node.top("all")).containsExactly("1:1=131072", "2:2=98304", "2:3=98304");

        sql("delete from comment where post_id = 2");

        assertThat(node.ranks.rebuild("hot")).isEqualTo(229_376);
        assertThat(node.top("all")).containsExactly("1:1=131072", "2:3=98304");
        assertThat(node.top("3d")).containsExactly("1:1=32768", "1:3=32768");
        assertThat(lines(node.board.scope("java").window("all").top(9))).containsExactly("1:1=131072");
    }

    @ParameterizedTest
    @CsvSource({"1, SUM, SHARED", "2, SUM, FIRST", "3, HIGHEST, FIRST", "4, LOWEST, SHARED", "5, LATEST, SHARED"})
    void randomChangesOfRowsEndInEveryWindow(long seed, Score score, Ties ties) {
        List<String> windows = List.of("7d", "24h", "15m", "yesterday", "all");
        Random random = new Random(seed);
        BoardModel model = new BoardModel(settings.zone(), DayOfWeek.MONDAY, score, ties, true);
        TestBoard node = start(
                following(String.join(",", windows)).score(score).ties(ties).rollUp(true));
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 25; i++) {
                clock.advance(Duration.ofSeconds(random.nextInt(random.nextInt(20) == 0 ? 60_000 : 20)));
                Instant at = clock.instant().minusMillis(random.nextInt(random.nextBoolean() ? 5000 : 300_000_000));
                RankEvent event = new RankEvent(
                        "" + (1 + random.nextInt(6)), random.nextInt(9) - 2, at, random.nextBoolean() ? "a" : null);
                if (random.nextInt(8) > 0) {
                    database.jdbc()
                            .update(
                                    "insert into comment values (?, ?, ?, ?)",
                                    Long.valueOf(event.id()),
                                    event.points(),
                                    event.scope(),
                                    Timestamp.from(at));
                    model.add(event);
                }
                if (random.nextBoolean()) {
                    (event.scope() == null ? node.board : node.board.scope("a")).add(event.id(), event.points(), at);
                }
            }
            int points = random.nextInt(7);
            sql("delete from comment where points = " + points);
            model.events.removeIf(event -> event.points() == points);
            model.rebuild();

            eventually()
                    .untilAsserted(() -> windows.forEach(window -> {
                        assertThat(node.top(window))
                                .as(window)
                                .isEqualTo(lines(model.entries(null, window, clock.instant())));
                        assertThat(lines(node.board.scope("a").window(window).top(99)))
                                .as(window)
                                .isEqualTo(lines(model.entries("a", window, clock.instant())));
                    }));
        }
    }
}
