package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.Ranking;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** Compares every board and cache of a {@link Forum} with what SQL works out from its tables. */
record ForumAnswers(Forum forum, TestRedis redis, JdbcTemplate jdbc) {

    private static final String SHOWN = " and post_id not in (select id from post where hidden = 1)";

    void assertEqualToSql(Host node) {
        for (String window : List.of("7d", "24h", "all")) {
            assertSums("hot " + window, node.hot().window(window), comments("points", window) + SHOWN);
        }
        assertDecayed(node.hot().window("decay-6h"));
        for (String window : List.of("7d", "all")) {
            // H2 keeps a comment that is committed after its post was deleted, and that has no section.
            assertSums(
                    "sections " + window,
                    node.board("sections").window(window),
                    comments("points", window) + " and post_id in (select id from post)");
            for (String section : Forum.SECTIONS) {
                assertSums(
                        "section " + section + " " + window,
                        node.board("sections").scope(section).window(window),
                        comments("points", window) + " and post_id in (select id from post where section = '" + section
                                + "')");
            }
            assertHighest(node.board("best").window(window), window);
            assertSums(
                    "mixed " + window,
                    node.board("mixed").window(window),
                    comments("10", window) + " union all " + views(window));
        }
        assertSums("liked", node.board("liked"), "select id, likes as points from post");
        Forum.POSTS.forEach(post -> assertCached(node.bean(PreloadRegistry.class), post));
    }

    private String comments(String points, String window) {
        Instant now = forum.clock.instant();
        Instant since = switch (window) {
            case "7d" -> firstOfSevenDays().atStartOfDay(Forum.ZONE).toInstant();
            case "24h" -> now.truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(23));
            default -> Instant.EPOCH;
        };
        return "select post_id as id, " + points + " as points, millis from comment where millis between "
                + since.toEpochMilli() + " and " + now.toEpochMilli();
    }

    private String views(String window) {
        return window.equals("all")
                ? "select id, view_count, 0 from post"
                : "select id, views, 0 from post_daily where id in (select id from post) and view_date >= date '"
                        + firstOfSevenDays() + "'";
    }

    private LocalDate firstOfSevenDays() {
        return LocalDate.now(forum.clock).minusDays(6);
    }

    private void assertSums(String name, Ranking ranking, String events) {
        assertEntries(
                name,
                ranking,
                "select rank() over (order by sum(points) desc), id, sum(points) from (" + events
                        + ") e group by id having sum(points) <> 0 order by 1, 2");
    }

    private void assertHighest(Ranking ranking, String window) {
        String events = comments("points", window);
        assertEntries(
                "best " + window,
                ranking,
                "select rank() over (order by e.points desc, min(e.millis), e.id), e.id, e.points from (" + events
                        + ") e join (select id, max(points) as points from (" + events + ") a group by id) b"
                        + " on b.id = e.id and b.points = e.points group by e.id, e.points order by 1");
    }

    private void assertEntries(String name, Ranking ranking, String sql) {
        List<RankEntry> wanted = jdbc.query(
                sql, (row, n) -> new RankEntry(row.getLong(1), row.getString(2), row.getDouble(3), Map.of()));
        assertThat(ranking.top(100)).as(name).containsExactlyElementsOf(wanted);
        assertThat(ranking.size()).as("size of " + name).isEqualTo(wanted.size());
    }

    private void assertDecayed(Ranking ranking) {
        double rate = Math.log(2) / Duration.ofHours(6).toMillis();
        String faded = "points * exp((millis - " + forum.clock.millis() + ") * " + rate + ")";
        Map<String, Double> wanted = new HashMap<>();
        jdbc.query(
                "select id, sum(points) from (" + comments(faded, "all") + SHOWN + ") e group by id",
                (RowCallbackHandler) row -> wanted.put(row.getString(1), row.getDouble(2)));
        for (int post : Forum.POSTS) {
            assertThat(ranking.find(post).map(RankEntry::score).orElse(0.0))
                    .as("decayed score of " + post)
                    .isCloseTo(wanted.getOrDefault(Integer.toString(post), 0.0), within(0.02));
        }
    }

    private void assertCached(PreloadRegistry caches, int post) {
        Optional<Host.Post> row = jdbc
                .query(
                        "select title from post where id = ?",
                        (found, n) -> new Host.Post(post, found.getString(1)),
                        post)
                .stream()
                .findFirst();
        List<Long> latest = jdbc.queryForList(
                "select id from comment where post_id = ? order by id desc limit 5", Long.class, post);
        // These come first, since a get would load a key that is missing.
        assertThat(redis.template().hasKey("forum:cache:post:" + post))
                .as("Redis has post " + post)
                .isEqualTo(row.isPresent());
        assertThat(redis.template().hasKey("forum:cache:latest:" + post))
                .as("Redis has the comments of post " + post)
                .isEqualTo(!latest.isEmpty());
        for (String cache : List.of("post", "lazy")) {
            assertThat(caches.cache(cache, Host.Post.class).get(post))
                    .as(cache + " " + post)
                    .isEqualTo(row);
        }
        assertThat(caches.list("latest", Long.class).get(post).orElse(List.of()))
                .as("latest comments of " + post)
                .isEqualTo(latest);
    }
}
