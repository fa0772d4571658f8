package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.ReadThroughHandler;
import java.time.Duration;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisTimeoutException;
import org.redisson.codec.TypedJsonJackson3Codec;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.FlushMode;
import tools.jackson.databind.json.JsonMapper;

/** Filling an empty Redis with rows as JSON, each with a TTL. */
final class CachePreload {
    private static final int ROWS = Pace.size(200_000);

    private CachePreload() {}

    /** Loads single keys too, so that its TTL needs no schedule, which would reload an emptied Redis as well. */
    private static final class Posts implements ReadThroughHandler<Post> {
        @Override
        public Stream<Post> loadAll() {
            return LongStream.range(0, ROWS).mapToObj(Post::of);
        }

        @Override
        public Stream<Post> load(List<CacheKey> keys) {
            return keys.stream().map(key -> Post.of(Long.parseLong(key.parts().get(0))));
        }
    }

    static void measure(Bench bench) {
        PreloadRegistry caches = bench.with("posts", new Posts())
                .start(
                        "rankcache.caches.post.handler=posts",
                        "rankcache.caches.post.prefix=post:",
                        "rankcache.caches.post.preload=none",
                        "rankcache.caches.post.ttl=24h")
                .getBean(PreloadRegistry.class);
        RedissonClient redisson = bench.redisson(bench.port);
        DoubleSupplier ours = () -> rowsASecond(bench, () -> caches.reload("post"));
        DoubleSupplier peer = () -> {
            for (int attempt = 1; ; attempt++) {
                try {
                    return rowsASecond(bench, () -> inBatches(redisson));
                } catch (RedisTimeoutException e) {
                    // With millions of rows, Redisson now and then times a batch out. That round is not held against
                    // it.
                    if (attempt == 5) {
                        throw e;
                    }
                }
            }
        };

        Pace.inTurns(2, ours, peer);
        double[] rates = Pace.inTurns(5, ours, peer);

        Results.rates("Preload " + Results.number(ROWS) + " rows", rates[0], "Redisson's `RBatch` of 1,000", rates[1]);
    }

    private static double rowsASecond(Bench bench, Runnable load) {
        Jedis redis = bench.redis;
        // Freeing millions of keys at once would time out both clients.
        redis.flushAll(FlushMode.ASYNC);
        bench.awaitFreed();
        double seconds = Pace.seconds(load);
        assertThat(redis.dbSize()).isGreaterThanOrEqualTo(ROWS);
        assertThat(new JsonMapper().readValue(redis.get("post:" + (ROWS - 1)), Post.class))
                .isEqualTo(Post.of(ROWS - 1));
        return ROWS / seconds;
    }

    private static void inBatches(RedissonClient redisson) {
        TypedJsonJackson3Codec codec = new TypedJsonJackson3Codec(Post.class);
        for (int first = 0; first < ROWS; first += 1000) {
            RBatch batch = redisson.createBatch(BatchOptions.defaults().skipResult());
            for (int id = first; id < first + 1000; id++) {
                var unused = batch.getBucket("post:" + id, codec).setAsync(Post.of(id), Duration.ofDays(1));
            }
            batch.execute();
        }
    }
}
