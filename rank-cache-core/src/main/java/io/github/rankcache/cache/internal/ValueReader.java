package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.redis.SharedReads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Reads values from Redis. Callers who read at the same time share a round trip, and decode on their own threads. */
final class ValueReader {
    private static final Script READ = Script.load(ValueReader.class, "read.lua");
    private static final int MAX_SHARED_KEYS = 16;
    private static final int CALLERS_PER_TRIP = 128;

    private final Redis redis;
    private final Keys keys;
    private final CacheType type;
    private final SharedReads<List<String>, List<Value>> shared = new SharedReads<>(CALLERS_PER_TRIP, this::fetchFor);

    ValueReader(Redis redis, Keys keys, CacheType type) {
        this.redis = redis;
        this.keys = keys;
        this.type = type;
    }

    /** Returns the values in order, with {@link Value#NONE} for each key that Redis lacks. */
    List<Value> read(List<Target> targets) {
        redis.checkPresent();
        List<String> dataKeys = new ArrayList<>(targets.size());
        for (Target target : targets) {
            dataKeys.add(target.redisKey());
        }
        return redis.deadline().await(dataKeys.size() <= MAX_SHARED_KEYS ? shared.ask(dataKeys) : fetch(dataKeys));
    }

    private CompletableFuture<List<List<Value>>> fetchFor(List<List<String>> callers) {
        List<String> all = new ArrayList<>();
        callers.forEach(all::addAll);
        return fetch(all).thenApply(values -> {
            List<List<Value>> answers = new ArrayList<>(callers.size());
            int from = 0;
            for (List<String> asked : callers) {
                answers.add(values.subList(from, from + asked.size()));
                from += asked.size();
            }
            return answers;
        });
    }

    private CompletableFuture<List<Value>> fetch(List<String> dataKeys) {
        if (type == CacheType.JSON) {
            return redis.submit(Command.mget(dataKeys)).thenApply(ValueReader::strings);
        }
        Map<String, Value> found = new ConcurrentHashMap<>();
        return Futures.all(Slice.of(keys, new HashSet<>(dataKeys), key -> key).stream()
                        .map(slice -> fetchInto(found, slice.items()))
                        .toList())
                .thenApply(done -> dataKeys.stream()
                        .map(key -> found.getOrDefault(key, Value.NONE))
                        .toList());
    }

    private static List<Value> strings(Reply reply) {
        List<Value> values = new ArrayList<>(reply.size());
        for (int i = 0; i < reply.size(); i++) {
            byte[] json = reply.bytesOrNull(i);
            values.add(json == null ? Value.NONE : new Value(List.of(json)));
        }
        return values;
    }

    private CompletableFuture<Void> fetchInto(Map<String, Value> found, List<String> dataKeys) {
        if (dataKeys.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return redis.submit(READ.command().keys(dataKeys).arg(type.redisType())).thenCompose(reply -> {
            int read = 0;
            int at = 0;
            while (at < reply.size()) {
                int size = (int) reply.whole(at++);
                List<byte[]> parts = new ArrayList<>(size);
                while (parts.size() < size) {
                    parts.add(requireNonNull(reply.bytesOrNull(at++)));
                }
                found.put(dataKeys.get(read++), new Value(parts));
            }
            return fetchInto(found, dataKeys.subList(read, dataKeys.size()));
        });
    }
}
