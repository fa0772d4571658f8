package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.counter.Counters;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class CountersConfigurationTests {
    private final Database database = Hosts.blog();

    private ApplicationContextRunner host(TestRedis redis, String... properties) {
        database.jdbc().execute("alter table post add like_count int default 7");
        return Hosts.withSql(redis, database)
                .withPropertyValues(
                        "rankcache.views.post.table=post",
                        "rankcache.counters.post-likes.table=post",
                        "rankcache.counters.post-likes.count-column=like_count")
                .withPropertyValues(properties);
    }

    @AfterEach
    void close() {
        database.close();
    }

    record Card(String title, long views, long postLikes, long shares) {}

    @Test
    void countsAreReadTogetherAndJoinABoardsDetails() {
        host(
                        TestRedis.shared(),
                        "rankcache.counters.shares=",
                        "rankcache.caches.post.query=select id, title from post",
                        "rankcache.boards.hot.details=post",
                        "rankcache.boards.hot.views=post",
                        "rankcache.boards.hot.counts=post-likes, shares")
                .run(context -> {
                    Counters counters = context.getBean(Counters.class);
                    counters.counter("post-likes").add(1, -2);
                    counters.counter("shares").add(1, 3);
                    counters.counter("post").add(2, 5);
                    Board hot = context.getBean(RankService.class).board("hot");
                    hot.add(1, 1);

                    assertThat(counters.counts(List.of(2L, 1L), "post", "post-likes"))
                            .containsExactly(
                                    Map.entry(2L, Map.of("post", 105L, "post-likes", 7L)),
                                    Map.entry(1L, Map.of("post", 100L, "post-likes", 5L)));
                    assertThat(hot.top(1).get(0).details(Card.class)).isEqualTo(new Card("One", 100, 5, 3));
                    assertThat(context.getBean(ViewCounter.class).names()).containsExactly("post");
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> context.getBean(ViewCounter.class).views("shares"));
                });
        assertThat(database.jdbc().queryForList("select like_count from post order by id", Long.class))
                .containsExactly(5L, 7L, 7L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "counters.shares.table=post | rankcache.counters.shares.count-column",
                "counters.shares.count-column=like_count | rankcache.counters.shares.count-column",
                "counters.shares.query=select 1 id, 1 total | rankcache.counters.shares.query",
                "counters.post= | share one set of names",
                "counters.post-likes.count-column=title | rankcache.counters.post-likes.count-column",
                "counters.post-likes.id-column=title | rankcache.counters.post-likes.id-column",
                "counters.post-likes.once-per=1h | There is no such property",
                "counters.post-likes.count-column=VIEW_COUNT | also the column of",
                "boards.hot.counts=post, stars | rankcache.boards.hot.counts"
            })
    void aWrongSettingIsNamed(String setting, String named) {
        host(TestRedis.shared(), "rankcache." + setting, "rankcache.counters.post-likes.query=select 1 id, 1 total")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(named));
    }

    @Test
    void aFollowedColumnIsKnownUnderItsSchemaToo() {
        host(
                        TestRedis.shared(),
                        "rankcache.counters.post-likes.query=select 1 id, 1 total",
                        "rankcache.counters.again.table=public.post",
                        "rankcache.counters.again.count-column=like_count")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("also the column of"));
    }

    private static Map<String, Double> scores(Board board, String window) {
        return board.window(window).top(10).stream().collect(Collectors.toMap(RankEntry::id, RankEntry::score));
    }

    @Test
    void aResetTakesBackThePointsOfViewsAndNoOthersForGood() {
        database.jdbc().execute("insert into comment values (1, current_timestamp - interval '10' minute)");
        try (TestRedis redis = TestRedis.start()) {
            host(
                            redis,
                            "rankcache.views.post.daily-table=post_daily",
                            "rankcache.views.post.boards.read=1",
                            "rankcache.views.post.boards.hot=2",
                            "rankcache.boards.read.windows=7d, all",
                            "rankcache.boards.read.scope-column=title",
                            "rankcache.boards.read.roll-up=true",
                            "rankcache.boards.read.rebuild=none",
                            "rankcache.boards.hot.windows=7d, all, decay-24h",
                            "rankcache.boards.hot.rebuild=none",
                            "rankcache.boards.hot.query=select post_id as id, created_at as event_time from comment")
                    .run(context -> {
                        RankService ranks = context.getBean(RankService.class);
                        Views views = context.getBean(ViewCounter.class).views("post");
                        IntStream.range(0, 10).forEach(i -> views.record(1));
                        views.record(2);
                        views.sync();
                        IntStream.range(0, 4).forEach(i -> views.record(1));
                        assertThat(scores(ranks.board("hot"), "7d")).containsEntry("1", 21.0);

                        views.reset(1);

                        Runnable nothingIsLeft = () -> {
                            assertThat(views.count(1)).isZero();
                            assertThat(scores(ranks.board("read"), "7d")).isEqualTo(Map.of("2", 1.0));
                            assertThat(scores(ranks.board("read"), "all")).isEqualTo(Map.of("2", 101.0, "3", 100.0));
                            assertThat(scores(ranks.board("read").scope("One"), "all"))
                                    .isEmpty();
                            assertThat(scores(ranks.board("hot"), "7d")).isEqualTo(Map.of("1", 1.0, "2", 2.0));
                            assertThat(scores(ranks.board("hot"), "all")).containsEntry("1", 1.0);
                            assertThat(scores(ranks.board("hot"), "decay-24h").get("1"))
                                    .isBetween(0.9, 1.0);
                        };
                        nothingIsLeft.run();
                        List.of("read", "hot").forEach(ranks::rebuild);
                        nothingIsLeft.run();
                        redis.flushAll();
                        eventually().ignoreExceptions().untilAsserted(() -> {
                            List.of("read", "hot").forEach(ranks::rebuild);
                            nothingIsLeft.run();
                        });
                    });
        }
    }
}
