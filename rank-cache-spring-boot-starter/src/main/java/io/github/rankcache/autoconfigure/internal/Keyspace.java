package io.github.rankcache.autoconfigure.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import io.github.rankcache.internal.redis.Redis;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;

/** Finds keys with SCAN, a page at a time. That passes over all of Redis, so it is for operators and tests alone. */
public final class Keyspace implements AutoCloseable {
    private static final int PAGE = 500;

    private final Redis redis;
    private final RedisConnection connection;

    public Keyspace(Redis redis) {
        this.redis = redis;
        this.connection = redis.connectionFactory().getConnection();
    }

    /** Hands over the keys that have a prefix. One may come twice. */
    public void scan(String prefix, Consumer<List<String>> action) {
        ScanOptions options = ScanOptions.scanOptions()
                .match(prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*")
                .count(PAGE)
                .build();
        if (connection instanceof RedisClusterConnection cluster) {
            for (RedisClusterNode node : cluster.clusterGetNodes()) {
                if (node.isMaster()) {
                    inPages(cluster.scan(node, options), Keyspace::text, action);
                }
            }
        } else {
            inPages(connection.keyCommands().scan(options), Keyspace::text, action);
        }
    }

    public void scanHash(String key, Consumer<List<Map.Entry<String, String>>> action) {
        inPages(
                connection
                        .hashCommands()
                        .hScan(
                                key.getBytes(UTF_8),
                                ScanOptions.scanOptions().count(PAGE).build()),
                field -> Map.entry(text(field.getKey()), text(field.getValue())),
                action);
    }

    public void delete(String prefix, Predicate<String> wanted) {
        scan(prefix, keys -> delete(keys.stream().filter(wanted).toList()));
    }

    public void delete(List<String> keys) {
        for (List<String> some : bySlot(keys)) {
            connection
                    .keyCommands()
                    .unlink(some.stream().map(key -> key.getBytes(UTF_8)).toArray(byte[][]::new));
        }
    }

    /** Returns the keys in groups that one command may have. */
    public Collection<List<String>> bySlot(List<String> keys) {
        return keys.stream()
                .collect(groupingBy(
                        key -> redis.isSingleServer() ? 0 : ClusterSlotHashUtil.calculateSlot(key.getBytes(UTF_8))))
                .values();
    }

    private static <R, T> void inPages(Cursor<R> cursor, Function<R, T> read, Consumer<List<T>> action) {
        try (cursor) {
            while (cursor.hasNext()) {
                List<T> page = new ArrayList<>();
                while (page.size() < PAGE && cursor.hasNext()) {
                    page.add(read.apply(cursor.next()));
                }
                action.accept(page);
            }
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    @Override
    public void close() {
        connection.close();
    }
}
