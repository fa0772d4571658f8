package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * A board and its details that follow PostgreSQL with default settings, and get no call. A cycle lasts from the start
 * of one full check of the board to the start of the next.
 */
final class Following {
    private static final int POSTS = 100_000;
    private static final List<String> WINDOWS = List.of("7d", "30d", "all");
    private static final Duration CYCLES_FOR_AT_LEAST = Duration.ofMinutes(3);
    private static final Duration COMMENTS_AFTER_CHECK = Duration.ofSeconds(15);

    /** Leases, the times of the checks, how far a board or a cache has been followed, and a renewed TTL. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("expire .*|\\S+ bench:(lease:.*|follow:#|cache-state:.*|rank:\\{hot}:follow)");

    private static final String NEW = "A new comment shows, at worst";
    private static final String NEW_IN_CHECK = "The same during a full check";

    private final Bench bench;
    private final JdbcTemplate jdbc;
    private final HeldConnections held;
    private final Board board;
    private final List<Comment> unseen = new ArrayList<>();
    private final Map<String, Double> slowest = new HashMap<>();
    private int commentedPosts;
    private double share;

    /** A new comment, and the scores that its post has once it shows. */
    private record Comment(int post, List<Double> scores, double writtenAt, String figure) {}

    private Following(Bench bench, Database database) {
        this.bench = bench;
        this.jdbc = database.jdbc();
        this.held = new HeldConnections(database.dataSource());
        double began = Pace.now();
        this.board = bench.with("dataSource", held)
                .start(
                        "rankcache.boards.hot.windows=" + String.join(",", WINDOWS),
                        "rankcache.boards.hot.query=" + Blog.COMMENTS,
                        "rankcache.boards.hot.details=post",
                        "rankcache.caches.post.query=select id, title from post")
                .getBean(RankService.class)
                .board("hot");
        Results.figure("Start-up with the first load", "s", Pace.now() - began);
    }

    static void measure(Bench bench) {
        Database database = bench.postgres();
        Blog.fill(database.jdbc(), POSTS, Pace.size(2_000_000));
        new Following(bench, database).run();
    }

    private void run() {
        await(() -> !isChecking());
        RedisWrites writes = new RedisWrites(bench);
        await(this::isChecking);
        double began = Pace.now();
        double heldBefore = held.seconds();
        await(() -> !isChecking());
        Results.figure("A full check", "s", Pace.now() - began);

        // The worst moment. Redis cannot know of it before the next check, so this is still a cycle without changes.
        int post = jdbc.queryForObject(
                "delete from comment where created_at = (select min(created_at) from comment) returning post_id",
                Integer.class);
        double deletedAt = Pace.now();
        double before = score("all", post);
        await(this::isChecking);
        noteWrites(writes.stop(), Pace.now() - began);
        noteShare(began, heldBefore);

        commentUntil(post, () -> score("all", post) == before - 1);
        Results.figure("A deleted old comment shows", "s", Pace.now() - deletedAt);
        commentUntil(post, () -> !isChecking());
        double end = Pace.now() + COMMENTS_AFTER_CHECK.toSeconds();
        commentUntil(post, () -> Pace.now() > end && slowest.containsKey(NEW));
        await(() -> {
            noteShownComments();
            return unseen.isEmpty();
        });
        slowest.forEach((figure, seconds) -> Results.figure(figure, "s", seconds));

        while (Pace.now() - began < CYCLES_FOR_AT_LEAST.toSeconds()) {
            await(() -> !isChecking());
            await(this::isChecking);
            noteShare(began, heldBefore);
        }
        Results.figure("Share of one connection held", "%", share);
        assertEqualToSql("7d", 7);
        assertEqualToSql("30d", 30);
        assertEqualToSql("all", 1000);
    }

    private void noteShare(double since, double heldBefore) {
        share = 100 * (held.seconds() - heldBefore) / (Pace.now() - since);
    }

    private void noteWrites(Map<String, Long> writes, double seconds) {
        System.out.println("Writes in a cycle without changes: " + writes);
        Map<Boolean, Long> isBookkeeping = writes.entrySet().stream()
                .collect(Collectors.partitioningBy(
                        write -> BOOKKEEPING.matcher(write.getKey()).matches(),
                        Collectors.summingLong(Map.Entry::getValue)));
        assertThat(isBookkeeping.get(true)).as("writes that were heard").isPositive();
        Results.figure("Writes to scores or rows in a cycle without changes", "", isBookkeeping.get(false));
        Results.figure("Writes for bookkeeping", "a second", isBookkeeping.get(true) / seconds);
    }

    /** Inserts about four comments a second, each on a post of its own. */
    private void commentUntil(int sparedPost, Callable<Boolean> done) {
        eventually().pollInterval(Duration.ofMillis(250)).forever().until(() -> {
            int post = 1 + (sparedPost + commentedPosts++) % POSTS;
            List<Double> scores = scores(post).stream().map(score -> score + 1).toList();
            unseen.add(new Comment(post, scores, Pace.now(), isChecking() ? NEW_IN_CHECK : NEW));
            jdbc.update("insert into comment values (?, now())", post);
            noteShownComments();
            return done.call();
        });
    }

    /** Goes from the oldest to the first that is missing. */
    private void noteShownComments() {
        while (!unseen.isEmpty()
                && scores(unseen.get(0).post()).equals(unseen.get(0).scores())) {
            Comment shown = unseen.remove(0);
            slowest.merge(shown.figure(), Pace.now() - shown.writtenAt(), Math::max);
        }
    }

    private List<Double> scores(int post) {
        return WINDOWS.stream().map(window -> score(window, post)).toList();
    }

    private double score(String window, int post) {
        return board.window(window).find(post).map(RankEntry::score).orElse(0.0);
    }

    private void assertEqualToSql(String window, int days) {
        Map<String, Double> wanted = new HashMap<>();
        jdbc.query(
                "select post_id, count(*) from comment where created_at >= ? group by post_id",
                (RowCallbackHandler) row -> wanted.put(row.getString(1), row.getDouble(2)),
                Blog.startOf(days));
        assertThat(board.window(window).size()).as(window).isEqualTo(wanted.size());
        for (int offset = 0; offset < wanted.size(); offset += 1000) {
            for (RankEntry entry : board.window(window).page(offset, 1000)) {
                assertThat(entry.score()).as(window + " of " + entry.id()).isEqualTo(wanted.get(entry.id()));
            }
        }
    }

    private boolean isChecking() {
        return bench.redis.hexists("bench:rank:{hot}:follow", "check");
    }

    private static void await(Callable<Boolean> condition) {
        eventually().pollInterval(Duration.ofMillis(100)).forever().until(condition);
    }
}
