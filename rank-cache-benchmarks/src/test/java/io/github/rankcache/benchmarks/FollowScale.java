package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * A board and its details that follow PostgreSQL with default settings, and get no call. A cycle lasts from the start
 * of one full check of the board to the start of the next.
 */
final class FollowScale {
    static final String JVM = "small heap";

    private static final List<Integer> MILLIONS = List.of(2, 20);
    private static final int POSTS = Pace.size(100_000);
    private static final List<String> WINDOWS = List.of("7d", "30d", "all");
    private static final Duration CYCLES_FOR_AT_LEAST = Duration.ofSeconds(Pace.SMOKE ? 0 : 180);
    private static final Duration COMMENTS_AFTER_CHECK = Duration.ofSeconds(Pace.SMOKE ? 1 : 15);

    /** Leases, the times of the checks, how far a board or a cache has been followed, and a renewed TTL. */
    private static final Pattern BOOKKEEPING =
            Pattern.compile("expire .*|\\S+ bench:(lease:.*|follow:#|cache-state:.*|rank:\\{hot}:follow)");

    private static final String LOAD = "Start-up with the first load, s";
    private static final String CHECK = "A full check, s";
    private static final String NEW = "A new comment shows, at worst, s";
    private static final String NEW_IN_CHECK = "The same during a full check, s";
    private static final String DELETED = "A deleted old comment shows, s";
    private static final String SHARE = "Share of one connection held, %";
    private static final String WRITES = "Writes to scores or rows in a cycle without changes";
    private static final String OTHER_WRITES = "Writes for bookkeeping, a second";

    /** It is about noon here, so that no window rolls over during the run. */
    private final ZoneOffset zone =
            ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());

    private final Figures figures;
    private final JdbcTemplate jdbc;
    private final HeldConnections held;
    private final Board board;
    private final List<Comment> unseen = new ArrayList<>();
    private final Map<String, Double> slowest = new HashMap<>();
    private int commentedPosts;

    /** A new comment, and the scores that its post has once it shows. */
    private record Comment(int post, List<Double> scores, double writtenAt, String figure) {}

    private FollowScale(Bench bench, Database database, Figures figures) {
        this.figures = figures;
        this.jdbc = database.jdbc();
        this.held = new HeldConnections(database.dataSource());
        double began = now();
        this.board = bench.with("dataSource", held)
                .start(
                        "rankcache.zone=" + zone,
                        "rankcache.startup-timeout=30m",
                        "rankcache.boards.hot.windows=" + String.join(",", WINDOWS),
                        "rankcache.boards.hot.query=" + Blog.COMMENTS,
                        "rankcache.boards.hot.details=post",
                        "rankcache.caches.post.query=select id, title from post")
                .getBean(RankService.class)
                .board("hot");
        figures.put(LOAD, now() - began);
    }

    private static String name(int millions) {
        return "follow-" + millions + "m";
    }

    static Stream<Measurement> measurements() {
        return MILLIONS.stream()
                .map(millions ->
                        new Measurement(name(millions), JVM, Duration.ofMinutes(20 + 3L * millions), figures -> {
                            try (Bench bench = new Bench()) {
                                Database database = bench.closing(TestDatabase.POSTGRESQL.create());
                                fill(database.jdbc(), Pace.size(millions * 1_000_000));
                                new FollowScale(bench, database, figures).measure();
                            }
                        }));
    }

    static void addTo(Markdown page, Report report) {
        List<Integer> sizes =
                MILLIONS.stream().filter(millions -> report.has(name(millions))).toList();
        if (sizes.isEmpty()) {
            return;
        }
        List<String> columns = new ArrayList<>(List.of(""));
        sizes.forEach(millions -> columns.add(millions + " million comments"));
        columns.add("Target");
        page.table("Following SQL", columns.toArray(String[]::new));
        Map<String, Double> limits = Map.of(NEW, 15.0, NEW_IN_CHECK, 15.0, SHARE, 3.0, WRITES, 0.0);
        for (String figure : List.of(LOAD, CHECK, NEW, NEW_IN_CHECK, DELETED, SHARE, WRITES, OTHER_WRITES)) {
            List<Double> values = sizes.stream()
                    .map(millions -> report.get(name(millions), figure))
                    .toList();
            List<Object> cells = new ArrayList<>(List.of(figure));
            cells.addAll(values);
            cells.add(Markdown.atMost(limits.getOrDefault(figure, Target.NONE), Collections.max(values)));
            page.row(cells.toArray());
        }
    }

    /** The comments are spread evenly over the posts and over the past year, and stored in the order of their times. */
    private static void fill(JdbcTemplate jdbc, int comments) {
        jdbc.execute("create table post (id bigint primary key, title varchar(99))");
        jdbc.update("insert into post select n, 'Post number ' || n from generate_series(1, ?) n", POSTS);
        jdbc.execute("create table comment (id bigint, post_id bigint, created_at timestamp with time zone)");
        jdbc.update(
                "insert into comment select n, 1 + (hashint4(n) & 2147483647) % ?,"
                        + " now() - interval '365 days' * (1 - n / ?::float8) from generate_series(1, ?) n",
                POSTS, comments, comments);
        jdbc.execute("create index on comment (created_at)");
        jdbc.execute("vacuum analyze");
    }

    private void measure() {
        await(() -> !isChecking());
        RedisWrites writes = new RedisWrites();
        await(FollowScale::isChecking);
        double began = now();
        double heldBefore = held.seconds();
        await(() -> !isChecking());
        figures.put(CHECK, now() - began);

        // The worst moment. Redis cannot know of it before the next check, so this is still a cycle without changes.
        int post = jdbc.queryForObject(
                "delete from comment where created_at = (select min(created_at) from comment) returning post_id",
                Integer.class);
        double deletedAt = now();
        double before = score("all", post);
        await(FollowScale::isChecking);
        noteWrites(writes.stop(), now() - began);
        noteShare(began, heldBefore);

        commentUntil(post, () -> score("all", post) == before - 1);
        figures.put(DELETED, now() - deletedAt);
        commentUntil(post, () -> !isChecking());
        double end = now() + COMMENTS_AFTER_CHECK.toSeconds();
        commentUntil(post, () -> now() > end && slowest.containsKey(NEW));
        await(() -> {
            noteShownComments();
            return unseen.isEmpty();
        });
        slowest.forEach(figures::put);

        while (now() - began < CYCLES_FOR_AT_LEAST.toSeconds()) {
            await(() -> !isChecking());
            await(FollowScale::isChecking);
            noteShare(began, heldBefore);
        }
        assertEqualToSql("7d", 7);
        assertEqualToSql("30d", 30);
        assertEqualToSql("all", 1000);
    }

    private void noteShare(double since, double heldBefore) {
        figures.put(SHARE, 100 * (held.seconds() - heldBefore) / (now() - since));
    }

    private void noteWrites(Map<String, Long> writes, double seconds) {
        System.out.println("Writes in a cycle without changes: " + writes);
        Map<Boolean, Long> isBookkeeping = writes.entrySet().stream()
                .collect(Collectors.partitioningBy(
                        write -> BOOKKEEPING.matcher(write.getKey()).matches(),
                        Collectors.summingLong(Map.Entry::getValue)));
        assertThat(isBookkeeping.get(true)).as("writes that were heard").isPositive();
        figures.put(WRITES, isBookkeeping.get(false));
        figures.put(OTHER_WRITES, isBookkeeping.get(true) / seconds);
    }

    /** Inserts about four comments a second, each on a post of its own. */
    private void commentUntil(int sparedPost, Callable<Boolean> done) {
        eventually().pollInterval(Duration.ofMillis(250)).forever().until(() -> {
            int post = 1 + (sparedPost + commentedPosts++) % POSTS;
            List<Double> scores = scores(post).stream().map(score -> score + 1).toList();
            unseen.add(new Comment(post, scores, now(), isChecking() ? NEW_IN_CHECK : NEW));
            jdbc.update("insert into comment values (0, ?, now())", post);
            noteShownComments();
            return done.call();
        });
    }

    /** Goes from the oldest to the first that is missing. */
    private void noteShownComments() {
        while (!unseen.isEmpty()
                && scores(unseen.get(0).post()).equals(unseen.get(0).scores())) {
            Comment shown = unseen.remove(0);
            slowest.merge(shown.figure(), now() - shown.writtenAt(), Math::max);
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
                LocalDate.now(zone).minusDays(days - 1).atStartOfDay().atOffset(zone));
        assertThat(board.window(window).size()).as(window).isEqualTo(wanted.size());
        for (int offset = 0; offset < wanted.size(); offset += 1000) {
            for (RankEntry entry : board.window(window).page(offset, 1000)) {
                assertThat(entry.score()).as(window + " of " + entry.id()).isEqualTo(wanted.get(entry.id()));
            }
        }
    }

    private static boolean isChecking() {
        return Server.call(redis -> redis.hexists("bench:rank:{hot}:follow", "check"));
    }

    private static void await(Callable<Boolean> condition) {
        eventually()
                .pollInterval(Duration.ofMillis(Pace.SMOKE ? 5 : 100))
                .forever()
                .until(condition);
    }

    private static double now() {
        return System.nanoTime() / 1e9;
    }
}
