package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import redis.clients.jedis.JedisPubSub;

/** Counts every change to a key of the run's Redis, also within scripts, from its keyspace events. */
final class RedisWrites {
    private static final String CHANNEL = "__keyspace@0__:";

    private final Map<String, Long> counts = new ConcurrentHashMap<>();
    private final Bench bench;
    private final CompletableFuture<Void> listening;
    private final JedisPubSub listener = new JedisPubSub() {
        @Override
        public void onPMessage(String pattern, String channel, String event) {
            // One entry for all rows, however many are written.
            String key = channel.substring(CHANNEL.length()).replaceAll("\\d+", "#");
            counts.merge(event + " " + key, 1L, Long::sum);
        }
    };

    RedisWrites(Bench bench) {
        this.bench = bench;
        bench.redis.configSet("notify-keyspace-events", "KA");
        listening = CompletableFuture.runAsync(
                () -> bench.closing(bench.connect()).psubscribe(listener, CHANNEL + "*"),
                task -> new Thread(task, "keyspace-events").start());
        eventually().until(listener::isSubscribed);
    }

    /** Stops counting. Each count is named by its event and key, as in {@code zadd bench:top:#}. */
    Map<String, Long> stop() {
        listener.punsubscribe();
        listening.join();
        bench.redis.configSet("notify-keyspace-events", "");
        return new TreeMap<>(counts);
    }
}
