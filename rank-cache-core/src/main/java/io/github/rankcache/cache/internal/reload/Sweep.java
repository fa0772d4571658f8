package io.github.rankcache.cache.internal.reload;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.cache.internal.keys.SlotBatch;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes over a cache's bookkeeping in all slots, a page at a time, so that no command holds Redis for long. */
final class Sweep {
    private static final Script SCAN = Script.load(Sweep.class, "scan.lua");
    private static final Script PROMOTE = Script.load(Sweep.class, "promote.lua");
    private static final Script REMOVE = Script.load(Sweep.class, "remove.lua");
    private static final Script CLEAN = Script.load(Sweep.class, "clean.lua");
    private static final Script REMOVE_UNINDEXED = Script.load(Sweep.class, "remove-unindexed.lua");
    private static final Script FORGET = Script.load(Sweep.class, "forget.lua");
    private static final int SLOTS_AT_ONCE = 200;
    private static final int KEYS_PER_SCRIPT = 150;

    private final Redis redis;
    private final CacheKeys keys;
    private final List<Integer> slots;
    private final StopToken token;

    private record Cursor(int slot, String position) {}

    /** A reply that starts with the next cursor. */
    private record Page(int slot, Reply reply) {}

    Sweep(Redis redis, CacheKeys keys, List<Integer> slots, StopToken token) {
        this.redis = redis;
        this.keys = keys;
        // The slot with the tag 0 has the index of the single server that a sharded Redis may have been before.
        this.slots = Stream.concat(slots.stream(), Stream.of(keys.slot("0")))
                .distinct()
                .toList();
        this.token = token;
    }

    static Reply unlessOvertaken(Reply reply) {
        if (reply.size() > 0 && reply.whole(0) < 0) {
            throw new RankCacheException("A newer reload has taken over");
        }
        return reply;
    }

    /** Puts a reload's lists or sets in place, and returns their number. */
    long promoteDrafts(long generation, @Nullable Duration ttl) {
        return scan(
                cursor -> SCAN.command()
                        .key(keys.drafts(cursor.slot()))
                        .arg(cursor.position())
                        .arg(generation + 1)
                        .arg(0),
                pages -> callForKeys(pages, keys::drafts, (slot, found) -> {
                    Command command = PROMOTE.command()
                            .key(keys.index(slot))
                            .key(keys.drafts(slot))
                            .arg(generation);
                    found.forEach(
                            key -> command.key(key).key(keys.draft(slot, key)).arg(StoredValue.jittered(ttl)));
                    return command;
                }));
    }

    /**
     * Deletes the keys that a reload did not write, and returns their number. An index that holds only the reload's own
     * keys is not scanned.
     */
    long removeOlder(long generation, Map<Integer, Long> keysBySlot) {
        return scan(
                cursor -> SCAN.command()
                        .key(keys.index(cursor.slot()))
                        .arg(cursor.position())
                        .arg(generation)
                        .arg(keysBySlot.getOrDefault(cursor.slot(), 0L)),
                pages -> callForKeys(
                        pages,
                        keys::index,
                        (slot, found) -> REMOVE.command()
                                .key(keys.index(slot))
                                .keys(found)
                                .arg(generation)));
    }

    /** Deletes expired index entries, and returns how many entries for absent rows remain. */
    long deleteExpiredEntries(long neededGeneration) {
        return scan(
                cursor -> CLEAN.command()
                        .key(keys.index(cursor.slot()))
                        .arg(cursor.position())
                        .arg(neededGeneration),
                pages -> pages.stream().mapToLong(page -> page.reply().whole(1)).sum());
    }

    /** Runs a script that takes data keys, for every key that the index lists. */
    void runOnAllKeys(Script script) {
        scan(
                cursor -> SCAN.command()
                        .key(keys.index(cursor.slot()))
                        .arg(cursor.position())
                        .arg(Long.MAX_VALUE)
                        .arg(0),
                pages -> callForKeys(
                        pages, keys::index, (slot, found) -> script.command().keys(found)));
    }

    /** Reads every page of every slot, and adds up what {@code action} returns for each round of pages. */
    private long scan(Function<Cursor, Command> command, ToLongFunction<List<Page>> action) {
        Deque<Cursor> open = new ArrayDeque<>();
        slots.forEach(slot -> open.add(new Cursor(slot, "0")));
        long total = 0;
        while (!open.isEmpty()) {
            token.checkpoint();
            List<Cursor> cursors = Stream.generate(open::remove)
                    .limit(Math.min(open.size(), SLOTS_AT_ONCE))
                    .toList();
            Iterator<Reply> replies =
                    redis.callAll(cursors.stream().map(command).toList()).iterator();
            List<Page> pages = new ArrayList<>();
            for (Cursor cursor : cursors) {
                Reply reply = replies.next();
                pages.add(new Page(cursor.slot(), reply));
                if (!reply.text(0).equals("0")) {
                    open.add(new Cursor(cursor.slot(), reply.text(0)));
                }
            }
            total += action.applyAsLong(pages);
        }
        return total;
    }

    /** Runs a script for the data keys that the pages of {@code hash} list, and adds up its results. */
    private long callForKeys(
            List<Page> pages, IntFunction<String> hash, BiFunction<Integer, List<String>, Command> command) {
        List<Command> commands = new ArrayList<>();
        for (Page page : pages) {
            Map<Boolean, List<String>> inSlot = IntStream.range(1, page.reply().size())
                    .mapToObj(page.reply()::text)
                    .collect(Collectors.partitioningBy(key -> keys.slot(key) == page.slot()));
            removeLeftovers(hash.apply(page.slot()), inSlot.getOrDefault(false, List.of()));
            ListUtil.partition(inSlot.getOrDefault(true, List.of()), KEYS_PER_SCRIPT)
                    .forEach(some -> commands.add(command.apply(page.slot(), some)));
        }
        return redis.callAll(commands).stream()
                .mapToLong(reply -> unlessOvertaken(reply).whole(0))
                .sum();
    }

    /**
     * Deals with keys that were listed while Redis was a single server. Those that nobody has written since are
     * deleted.
     */
    private void removeLeftovers(String hash, List<String> dataKeys) {
        if (dataKeys.isEmpty()) {
            return;
        }
        redis.callAll(SlotBatch.of(keys, dataKeys, key -> key).stream()
                .map(batch ->
                        REMOVE_UNINDEXED.command().key(keys.index(batch.slot())).keys(batch.items()))
                .toList());
        redis.call(FORGET.command().key(hash).args(dataKeys));
    }
}
