package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;

/**
 * What all nodes know about one cache. The hash holds {@code generation} (of the latest reload to begin),
 * {@code complete} (of the latest to finish), that one's {@code began}, {@code finished}, {@code size} and
 * {@code definition}, {@code wanted} while a reload has been asked for, and {@code polled}, the time stamp up to which
 * changes have been picked up.
 */
final class CacheState {
    private static final Script STATE = Script.load(CacheState.class, "state.lua");
    private static final Script ANNOUNCE = Script.load(CacheState.class, "announce.lua");
    private static final Script BEGIN = Script.load(CacheState.class, "begin-reload.lua");
    private static final Script FINISH = Script.load(CacheState.class, "finish-reload.lua");
    private static final Script MARK = Script.load(CacheState.class, "mark.lua");
    private static final int MARKS = 16;
    private static final int SLOTS_PER_CALL = 500;

    private final Redis redis;
    private final Keys keys;
    private final AtomicInteger nextMark = new AtomicInteger();

    /** The latest reload to begin, and the latest to finish. */
    record Generations(long current, long complete) {
        /** Returns the oldest generation whose index entries a reload may yet look at. */
        long needed() {
            return current == complete ? current + 1 : current;
        }
    }

    /** The last complete reload. */
    record Loaded(long generation, Instant began, Instant finished, long size, String definition) {}

    /** {@code wanted} is also true while a reload runs, and after one that failed. */
    record Snapshot(
            @Nullable Loaded loaded,
            boolean wanted,
            @Nullable Instant polled) {}

    CacheState(Redis redis, Keys keys) {
        this.redis = redis;
        this.keys = keys;
    }

    Snapshot read() {
        Map<String, String> fields =
                redis.call(STATE.command().key(keys.state())).pairsFrom(0);
        Function<String, String> field = name -> requireNonNull(fields.get(name), name);
        Loaded loaded = !fields.containsKey("complete")
                ? null
                : new Loaded(
                        Long.parseLong(field.apply("complete")),
                        Instant.parse(field.apply("began")),
                        Instant.parse(field.apply("finished")),
                        Long.parseLong(field.apply("size")),
                        field.apply("definition"));
        return new Snapshot(
                loaded,
                fields.containsKey("wanted") || !Objects.equals(fields.get("generation"), fields.get("complete")),
                fields.containsKey("polled") ? Instant.parse(field.apply("polled")) : null);
    }

    CompletableFuture<Reply> askForReload() {
        return redis.submit(STATE.command().key(keys.state()).arg("wanted").arg(1));
    }

    void savePolled(Instant stamp) {
        redis.call(STATE.command().key(keys.state()).arg("polled").arg(stamp.toString()));
    }

    /** Comes before any write to these slots, of which there is at least one. */
    CompletableFuture<Generations> announce(Collection<Integer> slots) {
        List<CompletableFuture<Reply>> calls = ListUtil.partition(List.copyOf(slots), SLOTS_PER_CALL).stream()
                .map(some -> {
                    Command command = ANNOUNCE.command().key(keys.state()).key(keys.slots());
                    some.forEach(slot -> command.arg(slot.longValue()));
                    return redis.submit(command);
                })
                .toList();
        return Futures.all(calls)
                .thenCompose(done -> calls.get(0))
                .thenApply(reply -> new Generations(reply.whole(0), reply.whole(1)));
    }

    /** Returns the slots that have been announced. */
    List<Integer> slots() {
        byte[] bits = Objects.requireNonNullElse(
                redis.call(Command.mget(List.of(keys.slots()))).bytesOrNull(0), new byte[0]);
        return IntStream.range(0, bits.length * Byte.SIZE)
                .filter(slot -> (bits[slot / Byte.SIZE] & (0x80 >> (slot % Byte.SIZE))) != 0)
                .boxed()
                .toList();
    }

    /** Opens a generation. The source must be read only after this. */
    long begin() {
        long generation = redis.call(BEGIN.command().key(keys.state())).whole(0);
        if (!keys.isSingleServer()) {
            redis.callAll(IntStream.range(0, MARKS)
                    .mapToObj(mark -> MARK.command().key(mark(mark)).arg(generation))
                    .toList());
        }
        return generation;
    }

    void finish(Loaded loaded) {
        Reply reply = redis.call(FINISH.command()
                .key(keys.state())
                .arg(loaded.generation())
                .args(List.of(
                        "began",
                        loaded.began().toString(),
                        "finished",
                        loaded.finished().toString(),
                        "size",
                        Long.toString(loaded.size()),
                        "definition",
                        loaded.definition())));
        if (reply.whole(0) == 0) {
            throw new RankCacheException("Redis lost the cache while it was loading, or another node took over");
        }
    }

    /** Tells whether a master of a Cluster has lost what that reload wrote. Each call asks in another slot. */
    boolean isPartlyLost(Loaded loaded) {
        if (keys.isSingleServer()) {
            return false;
        }
        // A stride that visits every mark, and distant ones in turn.
        Reply mark = redis.call(Command.mget(List.of(mark(Math.floorMod(nextMark.addAndGet(7), MARKS)))));
        return mark.isNull(0) || mark.whole(0) < loaded.generation();
    }

    private String mark(int number) {
        return keys.mark(number * (ClusterSlotHashUtil.SLOT_COUNT / MARKS));
    }
}
