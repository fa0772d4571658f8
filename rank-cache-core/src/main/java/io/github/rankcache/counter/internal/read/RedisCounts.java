package io.github.rankcache.counter.internal.read;

import cn.hutool.core.collection.CollUtil;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.write.CounterWriter;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.redis.SharedReads;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.BatchWriter.Flush;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Reads one kind of number from Redis, with the views that this node has recorded so far included.
 *
 * <p>Those views are flushed first. To save a round trip, the read follows their batches without waiting for the
 * replies, and its script checks that they have been applied. If not, the read is repeated after the flush.
 */
final class RedisCounts {
    private static final Script READ = Script.load(RedisCounts.class, "read-counts.lua");
    private static final int IDS_PER_SCRIPT = 1000;
    private static final int CALLERS_PER_TRIP = 128;

    private final Kind kind;
    private final CounterKeys keys;
    private final CounterWriter writer;
    private final Redis redis;
    private final SharedReads<List<String>, Map<String, Long>> shared;

    enum Kind {
        TOTAL,
        PENDING,
        VISITORS
    }

    RedisCounts(Kind kind, CounterKeys keys, CounterWriter writer, Redis redis) {
        this.kind = kind;
        this.keys = keys;
        this.writer = writer;
        this.redis = redis;
        this.shared = new SharedReads<>(redis, CALLERS_PER_TRIP, this::fetch);
    }

    /** Never blocks. The result lacks the totals that are not cached, and may have other ids too. */
    CompletableFuture<Map<String, Long>> read(List<String> ids) {
        return ids.isEmpty() ? CompletableFuture.completedFuture(Map.of()) : shared.ask(ids);
    }

    private CompletableFuture<List<Map<String, Long>>> fetch(List<List<String>> callers) {
        List<String> ids = callers.stream().flatMap(List::stream).distinct().toList();
        Map<String, Long> found = new ConcurrentHashMap<>();
        return writer.spell()
                .thenCompose(spelt -> Futures.each(byScript(ids), some -> flushAndRead(some, found)))
                .thenApply(done -> Collections.nCopies(callers.size(), found));
    }

    private List<List<String>> byScript(List<String> ids) {
        Collection<List<String>> slots = redis.isSingleServer()
                ? List.of(ids)
                : ids.stream()
                        .collect(Collectors.groupingBy(CounterKeys::shardNumber))
                        .values();
        return slots.stream()
                .flatMap(slot -> CollUtil.split(slot, IDS_PER_SCRIPT).stream())
                .toList();
    }

    private CompletableFuture<Void> flushAndRead(List<String> ids, Map<String, Long> found) {
        List<CompletableFuture<Void>> flushes = new ArrayList<>();
        Map<Shard, Batch<?>> onTheirWay = new HashMap<>();
        for (Shard shard : ids.stream().map(keys::shardOf).distinct().toList()) {
            Flush flush = writer.beginFlush(shard);
            if (flush.lastBatch() != null) {
                onTheirWay.put(shard, flush.lastBatch());
                flushes.add(flush.done());
            } else if (!flush.done().isDone()) {
                flushes.add(flush.done());
            }
        }
        CompletableFuture<Boolean> early = onTheirWay.size() == flushes.size()
                ? unlessRefused(read(ids, onTheirWay, found))
                : CompletableFuture.completedFuture(false);
        return early.thenCompose(answered -> answered
                ? CompletableFuture.completedFuture(null)
                : unlessRefused(Futures.all(flushes).thenApply(done -> true))
                        .thenCompose(flushed -> Futures.each(
                                byScript(ids),
                                some -> read(some, Map.of(), found).thenRun(() -> {}))));
    }

    /** Reads go on while Redis refuses writes, as when it is full, and when it turns out to be sharded. */
    private static CompletableFuture<Boolean> unlessRefused(CompletableFuture<Boolean> step) {
        return step.exceptionallyCompose(
                failure -> Redis.isRefusal(failure) ? CompletableFuture.completedFuture(false) : step);
    }

    /** Returns false, and reads nothing, if one of the batches has not been applied. */
    private CompletableFuture<Boolean> read(List<String> ids, Map<Shard, Batch<?>> after, Map<String, Long> found) {
        Command command = READ.command().arg(kind.name()).arg(ids.size());
        ids.forEach(id -> command.key(keyOf(id)));
        after.forEach((shard, batch) ->
                command.key(shard.writers()).arg(batch.writer()).arg(batch.sequence()));
        return redis.submit(kind == Kind.PENDING ? command.args(ids) : command).thenApply(reply -> {
            for (int i = 0; i < reply.size(); i++) {
                if (!reply.isNull(i)) {
                    found.put(ids.get(i), reply.whole(i));
                }
            }
            return reply.size() > 0;
        });
    }

    private String keyOf(String id) {
        Shard shard = keys.shardOf(id);
        return switch (kind) {
            case TOTAL -> shard.total(id);
            case PENDING -> shard.pending();
            case VISITORS -> shard.visitors(id);
        };
    }
}
