package io.github.rankcache.cache.internal.read;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.cache.internal.keys.SlotBatch;
import io.github.rankcache.internal.concurrent.Futures;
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
import java.util.function.Supplier;

/** Reads values from Redis. Callers who read at the same time share a round trip, and decode on their own threads. */
public final class ValueReader {
    private static final Script READ = Script.load(ValueReader.class, "read.lua");
    private static final int MAX_SHARED_KEYS = 16;
    private static final int CALLERS_PER_TRIP = 128;

    private final Redis redis;
    private final CacheKeys keys;
    private final CacheType type;
    private final Supplier<CompletableFuture<Void>> migrated;
    private final SharedReads<List<ResolvedKey>, List<StoredValue>> shared;

    public ValueReader(Redis redis, CacheKeys keys, CacheType type, Supplier<CompletableFuture<Void>> migrated) {
        this.migrated = migrated;
        this.redis = redis;
        this.shared = new SharedReads<>(redis, CALLERS_PER_TRIP, this::fetchFor);
        this.keys = keys;
        this.type = type;
    }

    /** Gives the values in order, with {@link StoredValue#NONE} for each key that Redis lacks. Never blocks. */
    CompletableFuture<List<StoredValue>> read(List<ResolvedKey> wanted) {
        if (wanted.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return wanted.size() <= MAX_SHARED_KEYS && !redis.isAway() ? shared.ask(wanted) : fetch(wanted);
    }

    private CompletableFuture<List<List<StoredValue>>> fetchFor(List<List<ResolvedKey>> callers) {
        List<ResolvedKey> all = new ArrayList<>();
        callers.forEach(all::addAll);
        return fetch(all).thenApply(values -> {
            List<List<StoredValue>> answers = new ArrayList<>(callers.size());
            int from = 0;
            for (List<ResolvedKey> asked : callers) {
                answers.add(values.subList(from, from + asked.size()));
                from += asked.size();
            }
            return answers;
        });
    }

    private CompletableFuture<List<StoredValue>> fetch(List<ResolvedKey> wanted) {
        if (type == CacheType.JSON && wanted.stream().allMatch(keys::isUnambiguous)) {
            return redis.submit(Command.mget(
                            wanted.stream().map(ResolvedKey::redisKey).toList()))
                    .thenApply(ValueReader::strings);
        }
        Map<ResolvedKey, StoredValue> found = new ConcurrentHashMap<>();
        return Futures.all(SlotBatch.of(keys, new HashSet<>(wanted), ResolvedKey::redisKey).stream()
                        .map(batch -> migrated.get().thenCompose(done -> fetchInto(found, batch.slot(), batch.items())))
                        .toList())
                .thenApply(done -> wanted.stream()
                        .map(key -> found.getOrDefault(key, StoredValue.NONE))
                        .toList());
    }

    private static List<StoredValue> strings(Reply reply) {
        List<StoredValue> values = new ArrayList<>(reply.size());
        for (int i = 0; i < reply.size(); i++) {
            byte[] json = reply.bytesOrNull(i);
            values.add(json == null ? StoredValue.NONE : new StoredValue(List.of(json)));
        }
        return values;
    }

    private CompletableFuture<Void> fetchInto(Map<ResolvedKey, StoredValue> found, int slot, List<ResolvedKey> wanted) {
        if (wanted.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        Command command = READ.command().key(keys.index(slot)).arg(type.redisType());
        wanted.forEach(key -> command.key(key.redisKey()).arg(keys.partsToKeep(key)));
        return redis.submit(command).thenCompose(reply -> {
            int read = 0;
            int at = 0;
            while (at < reply.size()) {
                int size = (int) reply.whole(at++);
                List<byte[]> parts = new ArrayList<>(size);
                while (parts.size() < size) {
                    parts.add(requireNonNull(reply.bytesOrNull(at++)));
                }
                found.put(wanted.get(read++), new StoredValue(parts));
            }
            return fetchInto(found, slot, wanted.subList(read, wanted.size()));
        });
    }
}
