package io.github.rankcache.benchmarks;

import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.FaultyProxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.redisson.api.RMap;
import org.redisson.api.RScoredSortedSet;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.ScoredEntry;
import org.redisson.codec.TypedJsonJackson3Codec;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** The week's top ten with titles and view counts, read by eight threads as on a home page. */
final class TopTen {
    private static final int THREADS = 8;
    private static final String QUERY = """
            select title, view_count, score, id from post join (
              select post_id, count(*) as score from comment where created_at >= '%s'
              group by post_id order by score desc, post_id::text limit 10) best on post_id = id""".formatted(Blog.startOf(7));
    private static final String ORDER = " order by score desc, id::text";

    record Line(String title, long views, double score) {}

    private TopTen() {}

    static void measure(Bench bench) {
        JdbcTemplate jdbc = bench.postgres().jdbc();
        int comments = Pace.size(2_000_000);
        Blog.fill(jdbc, Pace.size(100_000), comments);
        jdbc.update("update post set view_count = id where id in (select id from (" + QUERY + ") listed)");
        jdbc.execute("create materialized view hot_posts as " + QUERY);
        List<Line> expected = read(jdbc, QUERY);
        Function<Supplier<List<Line>>, Runnable> checked =
                read -> () -> Assert.state(read.get().equals(expected), "Wrong list");

        ConfigurableApplicationContext near = bench.start(Blog.README);
        double[] rates = Pace.rates(
                THREADS,
                checked.apply(ours(near)),
                checked.apply(() -> read(jdbc, QUERY)),
                checked.apply(() -> read(jdbc, "select * from hot_posts")));
        near.close();
        double refresh = 1000
                * Pace.inTurns(5, () -> Pace.seconds(() -> jdbc.execute("refresh materialized view hot_posts")))[0];
        String work = "The week's top ten with titles and view counts, of " + Results.number(comments) + " comments";
        Results.rates(work, rates[0], "The indexed SQL query", rates[1]);
        Results.rates(
                "The same list",
                rates[0],
                "A materialized view, whose refresh takes " + Results.number(refresh) + " ms",
                rates[2]);

        ConfigurableApplicationContext repeating = bench.start(Blog.README, "rankcache.boards.hot-posts.local-ttl=1s");
        double repeated = Pace.rates(THREADS, checked.apply(ours(repeating)))[0];
        repeating.close();
        Results.rates("The same list, with `local-ttl: 1s`", repeated, "The materialized view", rates[2]);

        FaultyProxy line = bench.closing(FaultyProxy.to(bench.port));
        Runnable far = checked.apply(ours(bench.start(Blog.README, "spring.data.redis.port=" + line.port())));
        Runnable peer = checked.apply(redisson(bench.redisson(line.port()), expected));
        Pace.warmUp(5, () -> IntStream.range(0, 1000).forEach(call -> peer.run()));
        line.delay(Duration.ofMillis(2));
        rates = Pace.rates(THREADS, far, peer);
        Results.rates("The same list, with Redis 2 ms away", rates[0], "Redisson: a range, then `getAll`", rates[1]);
    }

    private static List<Line> read(JdbcTemplate jdbc, String sql) {
        return jdbc.query(
                connection -> connection.prepareStatement(sql + ORDER),
                (row, number) -> new Line(row.getString(1), row.getLong(2), row.getDouble(3)));
    }

    private static Supplier<List<Line>> ours(ApplicationContext application) {
        RankService ranks = application.getBean(RankService.class);
        return () -> ranks.board("hot-posts").top(10).stream()
                .map(entry -> new Line(
                        (String) entry.details().get("title"),
                        (Long) entry.details().get("views"),
                        entry.score()))
                .toList();
    }

    /** It holds only the ten, and their counts are part of the rows. */
    private static Supplier<List<Line>> redisson(RedissonClient redisson, List<Line> lines) {
        RScoredSortedSet<String> week = redisson.getScoredSortedSet("week", StringCodec.INSTANCE);
        RMap<String, Line> posts = redisson.getMap("posts", new TypedJsonJackson3Codec(String.class, Line.class));
        for (Line line : lines) {
            week.add(week.size(), line.title());
            posts.put(line.title(), line);
        }
        return () -> {
            List<String> ids =
                    week.entryRange(0, 9).stream().map(ScoredEntry::getValue).toList();
            return ids.stream().map(posts.getAll(new HashSet<>(ids))::get).toList();
        };
    }
}
