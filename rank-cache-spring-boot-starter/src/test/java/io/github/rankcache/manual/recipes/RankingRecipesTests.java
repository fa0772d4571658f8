package io.github.rankcache.manual.recipes;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewCounter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.Transactional;

class RankingRecipesTests {
    private final MovableClock clock = MovableClock.at("2024-03-30T12:00:00Z");

    private static List<String> lines(List<RankEntry> entries) {
        return entries.stream()
                .map(entry -> entry.id() + "=" + Math.round(entry.score()))
                .toList();
    }

    private static void view(ConfigurableApplicationContext context, long... ids) {
        ViewCounter counter = context.getBean(ViewCounter.class);
        for (long id : ids) {
            counter.views("post").record(id);
        }
        counter.flush();
    }

    @Test
    void mostReadByCategory() {
        try (Database database = Recipe.blog()) {
            Recipe.named("Most read by category").on(database).run(context -> {
                RankService ranks = context.getBean(RankService.class);
                view(context, 1, 1, 2, 3, 3, 3);

                List<RankEntry> inGarden =
                        ranks.board("most-read").scope("garden").top(10);
                List<RankEntry> overall = ranks.board("most-read").top(10);

                assertThat(lines(inGarden)).containsExactly("3=3", "2=1");
                assertThat(lines(overall)).containsExactly("3=3", "1=2", "2=1");
                assertThat(lines(ranks.board("most-read")
                                .scope("garden")
                                .window("all")
                                .top(10)))
                        .containsExactly("2=21", "3=3");
            });
        }
    }

    @Test
    void mixedSignalsAddUpAndAgreeWithARebuild() {
        try (Database database = Recipe.blog()) {
            Recipe.named("Most liked this week").runSql(database);
            database.jdbc().execute("create table comment (post_id bigint, created_at timestamp with time zone)");
            database.jdbc()
                    .update(
                            "insert into post_like values (2, 1, ?)",
                            clock.instant().minusSeconds(3_600));
            Recipe.named("A hot list of mixed signals")
                    .on(database)
                    .withBean(Clock.class, () -> clock)
                    .run(context -> {
                        RankService ranks = context.getBean(RankService.class);
                        view(context, 3);
                        assertThat(lines(ranks.board("hot").top(10))).containsExactly("2=3", "3=1");
                        clock.advance(Duration.ofDays(8));

                        long postId = 1;
                        Instant createdAt = clock.instant();
                        database.jdbc().update("insert into comment values (?, ?)", postId, createdAt);
                        ranks.board("hot").add(postId, 10, createdAt);

                        database.jdbc().update("insert into post_like values (2, 2, ?)", createdAt);
                        ranks.board("hot").add(2, 3, createdAt);
                        view(context, 1, 2, 2, 3);
                        assertThat(lines(ranks.board("hot").top(10))).containsExactly("1=11", "2=5", "3=1");

                        clock.advance(Duration.ofMinutes(1));
                        ranks.rebuild("hot");
                        assertThat(lines(ranks.board("hot").top(10))).containsExactly("1=11", "2=5", "3=1");
                    });
        }
    }

    @Test
    @Tag("full")
    void likeIsTakenBackFromTheDayItWasGiven() {
        try (Database database = TestDatabase.POSTGRESQL.create()) {
            Recipe.named("Most liked this week")
                    .on(database)
                    .withBean(Clock.class, () -> clock)
                    .withBean(JdbcClient.class, () -> JdbcClient.create(database.dataSource()))
                    .withBean(Likes.class)
                    .run(context -> {
                        Likes likes = context.getBean(Likes.class);
                        Board board = context.getBean(RankService.class).board("most-liked");
                        likes.like(7, 1);
                        clock.advance(Duration.ofDays(30));
                        likes.like(7, 2);
                        assertThatThrownBy(() -> likes.like(7, 2)).isInstanceOf(DuplicateKeyException.class);
                        assertThat(lines(board.window("all").top(10))).containsExactly("7=2");

                        likes.unlike(7, 1);
                        likes.unlike(7, 1);
                        assertThat(lines(board.top(10))).containsExactly("7=1");
                        assertThat(lines(board.window("all").top(10))).containsExactly("7=1");
                    });
        }
    }

    @Test
    void recentSearchesBeatOlderOnes() {
        Recipe.named("Trending searches")
                .withoutSql()
                .withBean(Clock.class, () -> clock)
                .run(context -> {
                    Searches searches = new Searches(context.getBean(RankService.class));
                    Stream.of("old news", "old news", "old news").forEach(searches::searched);
                    clock.advance(Duration.ofHours(2));
                    Stream.of(" Spring  Boot", "spring boot", "redis", " ", "x".repeat(600))
                            .forEach(searches::searched);
                    assertThat(searches.trending()).containsExactly("spring boot", "redis", "old news");

                    searches.ranks().board("searches").hide("redis");
                    assertThat(searches.trending()).containsExactly("spring boot", "old news");
                });
    }

    @Test
    @Tag("full")
    void prizesGoOnceToTheBestGamesOfLastMonth() {
        try (Database database = TestDatabase.POSTGRESQL.create()) {
            Recipe.named("A game season with prizes")
                    .on(database)
                    .withBean(Clock.class, () -> clock)
                    .run(context -> {
                        Season season = new Season(
                                context.getBean(RankService.class), JdbcClient.create(database.dataSource()), clock);
                        for (String game : List.of("zed 90", "amy 90", "bob 40", "bob 45", "cat 10")) {
                            String[] parts = game.split(" ", -1);
                            clock.advance(Duration.ofMinutes(1));
                            database.jdbc()
                                    .update(
                                            "insert into game values (?, ?, ?)",
                                            parts[0],
                                            Integer.valueOf(parts[1]),
                                            OffsetDateTime.now(clock));
                            season.ranks().board("season").add(parts[0], Integer.parseInt(parts[1]), clock.instant());
                        }
                        // The first game's node was killed before it sent the score. The second belongs to the next
                        // season.
                        database.jdbc()
                                .execute(
                                        "insert into game values ('dan', 50, '2024-03-31 23:59:59Z'), ('eve', 99, '2024-04-01 00:00:01Z')");
                        clock.set(Instant.parse("2024-04-01T00:05:00Z"));

                        season.awardPrizes();
                        season.awardPrizes();
                        assertThat(database.jdbc()
                                        .queryForList(
                                                "select concat_ws(' ', season, place, player) from prize order by place",
                                                String.class))
                                .containsExactly("2024-03 1 zed", "2024-03 2 amy", "2024-03 3 dan");
                    });
        }
    }

    @Test
    void movementComparesTodayWithYesterday() {
        Recipe.named("Rank movement since yesterday")
                .withoutSql()
                .withBean(Clock.class, () -> clock)
                .run(context -> {
                    RankService ranks = context.getBean(RankService.class);
                    Map.of("a", 9, "gone", 5, "b", 2).forEach(ranks.board("chart")::add);
                    clock.advance(Duration.ofDays(1));
                    Map.of("b", 9, "a", 5, "c", 2).forEach(ranks.board("chart")::add);

                    assertThat(new Chart(ranks).chart()).containsExactly("b +2", "a -1", "c new");
                });
    }

    static class Likes {
        @Autowired
        RankService ranks;

        @Autowired
        JdbcClient jdbc;

        @Autowired
        Clock clock;

        @Transactional
        public void like(long postId, long userId) {
            OffsetDateTime now = OffsetDateTime.now(clock).truncatedTo(ChronoUnit.MILLIS);
            jdbc.sql("insert into post_like values (?, ?, ?)")
                    .params(postId, userId, now)
                    .update();
            ranks.board("most-liked").add(postId, 1, now.toInstant());
        }

        @Transactional
        public void unlike(long postId, long userId) {
            jdbc.sql("delete from post_like where post_id = ? and user_id = ? returning created_at")
                    .params(postId, userId)
                    .query(OffsetDateTime.class)
                    .optional()
                    .ifPresent(likedAt -> ranks.board("most-liked").add(postId, -1, likedAt.toInstant()));
        }
    }

    record Searches(RankService ranks) {
        void searched(String query) {
            String term = query.strip().replaceAll("\\s+", " ").toLowerCase(Locale.ROOT);
            if (!term.isEmpty() && term.length() <= 50) {
                ranks.board("searches").add(term, 1);
            }
        }

        List<String> trending() {
            return ranks.board("searches").top(10).stream().map(RankEntry::id).toList();
        }
    }

    record Season(RankService ranks, JdbcClient jdbc, Clock clock) {
        @Scheduled(cron = "0 5 0 1 * *", zone = "UTC")
        public void awardPrizes() {
            String season = YearMonth.now(clock).minusMonths(1).toString();
            ranks.rebuild("season");
            for (RankEntry winner : ranks.board("season").window("last-month").top(3)) {
                jdbc.sql("insert into prize values (?, ?, ?) on conflict do nothing")
                        .params(season, winner.rank(), winner.id())
                        .update();
            }
        }
    }

    record Chart(RankService ranks) {
        List<String> chart() {
            Board board = ranks.board("chart");
            List<RankEntry> today = board.top(10);
            List<String> ids = today.stream().map(RankEntry::id).toList();
            Map<String, Long> before =
                    board.window("yesterday").among(ids).stream().collect(toMap(RankEntry::id, RankEntry::rank));
            return today.stream()
                    .map(entry -> before.containsKey(entry.id())
                            ? "%s %+d".formatted(entry.id(), before.get(entry.id()) - entry.rank())
                            : entry.id() + " new")
                    .toList();
        }
    }
}
