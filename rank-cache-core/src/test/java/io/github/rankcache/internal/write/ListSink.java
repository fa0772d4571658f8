package io.github.rankcache.internal.write;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.testing.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Appends numbers to a list in Redis, behind the real replay guard, so that a repeat or a wrong order shows. */
public class ListSink implements Sink<Integer> {
    private static final Script APPEND = Script.load(ListSink.class, "append.lua");
    private static final int BATCH_SIZE = 5;

    /** The memo that came back for the first entry of each batch. */
    final Map<Integer, String> memos = new ConcurrentHashMap<>();

    private final Redis redis;
    private final String namespace;

    public ListSink(Redis redis, String namespace) {
        this.redis = redis;
        this.namespace = namespace;
    }

    public String guard() {
        return namespace + ":{numbers}:guard";
    }

    private String list() {
        return namespace + ":{numbers}:list";
    }

    public List<Integer> stored(TestRedis server) {
        return server.template().opsForList().range(list(), 0, -1).stream()
                .map(Integer::valueOf)
                .toList();
    }

    @Override
    public int bytes(Integer entry) {
        return 16;
    }

    @Override
    public Predicate<Integer> newBatchLimit() {
        AtomicInteger size = new AtomicInteger();
        return entry -> size.incrementAndGet() < BATCH_SIZE;
    }

    @Override
    public CompletableFuture<?> send(Batch<Integer> batch) {
        Command command =
                APPEND.command().key(guard()).key(list()).arg(batch.writer()).arg(batch.sequence());
        batch.entries().forEach(entry -> command.arg(entry));
        return redis.submit(command)
                .thenAccept(reply -> memos.put(batch.entries().get(0), reply.text(0)));
    }
}
