package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.redisson.api.RBatch;
import org.redisson.api.RMap;
import org.redisson.api.RScoredSortedSet;
import org.redisson.api.RScoredSortedSetAsync;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.ScoredEntry;
import org.redisson.codec.TypedJsonJackson3Codec;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.ZSetOperations;
import org.springframework.data.redis.core.script.RedisScript;
import redis.clients.jedis.resps.Tuple;

/** Writing to and reading from a ranking of the week. */
final class BoardWork {
    private static final String[] MEMBERS = Work.keys("");
    static final String BOARD = "rankcache.boards.hot.windows=7d";
    private static final List<String> TOP_TITLES = IntStream.rangeClosed(1, 10)
            .mapToObj(place -> Post.of(Work.IDS - place).title())
            .toList();

    private BoardWork() {}

    static Stream<Work> all() {
        Work addFlush = Work.waiting("add-flush", "`add`, then `flush`", bench -> ours(bench, true));
        Work script = Work.waiting("script", "One script that adds to a day and a week", BoardWork::script)
                .in(Work.TEMPLATE);
        return Stream.of(
                        Stream.of(
                                Work.buffered("add", "`add` to a `7d` board", bench -> ours(bench, false)),
                                addFlush,
                                addFlush.at(2)),
                        Stream.of(Work.waiting("top", "`top(10)` with `details`", BoardWork::top)),
                        Work.waiting("zincrby", "`RedisTemplate` ZINCRBY", BoardWork::increment)
                                .in(Work.TEMPLATE)
                                .alsoAt(2, 20),
                        Stream.of(
                                script,
                                script.at(2),
                                Work.waiting(
                                                "union",
                                                "ZINCRBY, then ZUNIONSTORE of seven days",
                                                BoardWork::unionPerWrite)
                                        .in(Work.TEMPLATE),
                                Work.waiting("top-fields", "ZREVRANGE, then an HGET per field", BoardWork::readPerField)
                                        .in(Work.TEMPLATE),
                                Work.waiting("zincrby-redisson", "Redisson `addScore`", BoardWork::addScore)
                                        .in(Work.REDISSON),
                                Work.buffered(
                                                "zincrby-batch",
                                                "Redisson `RBatch` of 1,000 `addScore`",
                                                BoardWork::pipelined)
                                        .atMost(10, ViewWork.PIPELINE)
                                        .in(Work.REDISSON)),
                        Work.waiting("top-redisson", "Redisson range, then `getAll`", BoardWork::redissonTop)
                                .in(Work.REDISSON)
                                .alsoAt(2, 20))
                .flatMap(works -> works);
    }

    private static Work.Job increment(Bench bench) {
        ZSetOperations<String, String> sets = bench.template().opsForZSet();
        return Work.counting(id -> sets.incrementScore("week", MEMBERS[id], 1), () -> total("week"));
    }

    private static Work.Job addScore(Bench bench) {
        RScoredSortedSet<String> week = bench.redisson().getScoredSortedSet("week", StringCodec.INSTANCE);
        return Work.counting(id -> week.addScore(MEMBERS[id], 1), () -> total("week"));
    }

    private static Work.Job ours(Bench bench, boolean flushEach) {
        RankService ranks = bench.start(BOARD).getBean(RankService.class);
        Board board = ranks.board("hot");
        return Work.counting(
                id -> {
                    board.add(Work.ID[id], 1);
                    if (flushEach) {
                        ranks.flush();
                    }
                    return board;
                },
                () -> Work.drain(ranks::flush),
                1,
                () -> total(board));
    }

    static long total(Board board) {
        return (long) board.top(Work.IDS).stream().mapToDouble(RankEntry::score).sum();
    }

    private static Work.Job pipelined(Bench bench) {
        RedissonClient redisson = bench.redisson();
        return Work.counting(
                anyId -> {
                    RBatch batch = redisson.createBatch();
                    RScoredSortedSetAsync<String> week = batch.getScoredSortedSet("week", StringCodec.INSTANCE);
                    ThreadLocalRandom.current()
                            .ints(ViewWork.PIPELINE, 0, Work.IDS)
                            .forEach(id -> {
                                var unused = week.addScoreAsync(MEMBERS[id], 1);
                            });
                    return batch.execute();
                },
                () -> {},
                ViewWork.PIPELINE,
                () -> total("week"));
    }

    private static Work.Job unionPerWrite(Bench bench) {
        ZSetOperations<String, String> sets = bench.template().opsForZSet();
        List<String> earlier =
                IntStream.range(1, 7).mapToObj(day -> "day:" + day).toList();
        earlier.forEach(day -> sets.add(
                day,
                Stream.of(MEMBERS)
                        .map(member -> ZSetOperations.TypedTuple.of(member, 1.0))
                        .collect(Collectors.toSet())));
        return Work.counting(
                id -> {
                    sets.incrementScore("day:0", MEMBERS[id], 1);
                    return sets.unionAndStore("day:0", earlier, "week");
                },
                () -> total("week") - (long) earlier.size() * Work.IDS);
    }

    private static Work.Job script(Bench bench) {
        RedisScript<String> script = RedisScript.of(
                "redis.call('ZINCRBY', KEYS[1], 1, ARGV[1]) return redis.call('ZINCRBY', KEYS[2], 1, ARGV[1])",
                String.class);
        List<String> keys = List.of("day", "week");
        StringRedisTemplate template = bench.template();
        return Work.counting(id -> template.execute(script, keys, MEMBERS[id]), () -> total("week"));
    }

    static long total(String... keys) {
        return Server.call(redis -> (long) Stream.of(keys)
                .flatMap(key -> redis.zrangeWithScores(key, 0, -1).stream())
                .mapToDouble(Tuple::getScore)
                .sum());
    }

    private static Work.Job top(Bench bench) {
        Board board = CacheWork.withPosts(bench, Work.IDS)
                .start(BOARD, "rankcache.boards.hot.details=post", CacheWork.CACHE)
                .getBean(RankService.class)
                .board("hot");
        IntStream.range(0, Work.IDS).forEach(id -> board.add(id, id + 1));
        return titles(() -> board.top(10).stream()
                .map(entry -> entry.details().get("title"))
                .toList());
    }

    private static Work.Job redissonTop(Bench bench) {
        RedissonClient redisson = bench.redisson();
        RScoredSortedSet<String> week = redisson.getScoredSortedSet("week", StringCodec.INSTANCE);
        RMap<String, Post> posts = redisson.getMap("posts", new TypedJsonJackson3Codec(String.class, Post.class));
        week.addAll(Post.first(Work.IDS)
                .collect(Collectors.toMap(post -> Long.toString(post.id()), post -> post.id() + 1.0)));
        posts.putAll(Post.first(Work.IDS).collect(Collectors.toMap(post -> Long.toString(post.id()), post -> post)));
        return titles(() -> {
            List<String> ids = week.entryRangeReversed(0, 9).stream()
                    .map(ScoredEntry::getValue)
                    .toList();
            Map<String, Post> rows = posts.getAll(new HashSet<>(ids));
            return ids.stream().map(id -> rows.get(id).title()).toList();
        });
    }

    private static Work.Job readPerField(Bench bench) {
        ZSetOperations<String, String> sets = bench.template().opsForZSet();
        HashOperations<String, String, String> hashes = bench.template().opsForHash();
        Post.first(Work.IDS).forEach(post -> {
            sets.add("week", Long.toString(post.id()), post.id() + 1.0);
            hashes.putAll(
                    "post:" + post.id(), Map.of("title", post.title(), "comments", Integer.toString(post.comments())));
        });
        return titles(() -> sets.reverseRangeWithScores("week", 0, 9).stream()
                .map(entry -> List.of(
                                hashes.get("post:" + entry.getValue(), "title"),
                                hashes.get("post:" + entry.getValue(), "comments"))
                        .get(0))
                .toList());
    }

    static Work.Job titles(Supplier<List<?>> top) {
        return Work.reading(
                id -> top.get(), 1, (id, titles) -> assertThat(titles).isEqualTo(TOP_TITLES));
    }
}
