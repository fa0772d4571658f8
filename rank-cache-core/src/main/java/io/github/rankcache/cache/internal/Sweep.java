package io.github.rankcache.cache.internal;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The end of a reload that has read all its rows: drafts are put in place, and keys that it did not meet are removed.
 */
final class Sweep {
    private static final Script SCAN = Script.load(Sweep.class, "scan.lua");
    private static final Script PROMOTE = Script.load(Sweep.class, "promote.lua");
    private static final Script REMOVE = Script.load(Sweep.class, "remove.lua");
    private static final int SLOTS_AT_ONCE = 200;
    private static final int KEYS_PER_SCRIPT = 150;

    private final Redis redis;
    private final Keys keys;
    private final long generation;
    private final List<Integer> slots;
    private final Runnable check;

    private record Cursor(int slot, String position) {}

    /** {@code check} runs between steps, and throws if the reload must end. */
    Sweep(Redis redis, Keys keys, long generation, List<Integer> slots, Runnable check) {
        this.redis = redis;
        this.keys = keys;
        this.generation = generation;
        this.slots = slots;
        this.check = check;
    }

    static Reply unlessOvertaken(Reply reply) {
        if (reply.size() > 0 && reply.whole(0) < 0) {
            throw new RankCacheException("A newer reload has taken over");
        }
        return reply;
    }

    /** Returns the number of lists or sets that the reload made. */
    long promoteDrafts(@Nullable Duration ttl) {
        return visit(
                cursor -> SCAN.command()
                        .key(keys.drafts(cursor.slot()))
                        .arg(cursor.position())
                        .arg(generation + 1)
                        .arg(0),
                (slot, found) -> {
                    Command command = PROMOTE.command()
                            .key(keys.index(slot))
                            .key(keys.drafts(slot))
                            .arg(generation);
                    found.forEach(
                            key -> command.key(key).key(keys.draft(slot, key)).arg(Value.jittered(ttl)));
                    return command;
                });
    }

    /** Returns the number of keys removed. An index that holds no more than the reload's own keys is not scanned. */
    long removeOlder(Map<Integer, Long> keysBySlot) {
        return visit(
                cursor -> SCAN.command()
                        .key(keys.index(cursor.slot()))
                        .arg(cursor.position())
                        .arg(generation)
                        .arg(keysBySlot.getOrDefault(cursor.slot(), 0L)),
                (slot, found) ->
                        REMOVE.command().key(keys.index(slot)).keys(found).arg(generation));
    }

    /** Scans every slot, acts on the keys found, and adds up what the actions return. */
    private long visit(Function<Cursor, Command> scan, BiFunction<Integer, List<String>, Command> action) {
        Deque<Cursor> open = new ArrayDeque<>();
        slots.forEach(slot -> open.add(new Cursor(slot, "0")));
        long total = 0;
        while (!open.isEmpty()) {
            check.run();
            List<Cursor> cursors = Stream.generate(open::remove)
                    .limit(Math.min(open.size(), SLOTS_AT_ONCE))
                    .toList();
            List<Reply> pages = redis.callAll(cursors.stream().map(scan).toList());
            List<Command> actions = new ArrayList<>();
            for (int i = 0; i < cursors.size(); i++) {
                int slot = cursors.get(i).slot();
                Reply page = pages.get(i);
                if (!page.text(0).equals("0")) {
                    open.add(new Cursor(slot, page.text(0)));
                }
                List<String> found =
                        IntStream.range(1, page.size()).mapToObj(page::text).toList();
                ListUtil.partition(found, KEYS_PER_SCRIPT).forEach(some -> actions.add(action.apply(slot, some)));
            }
            total += redis.callAll(actions).stream()
                    .mapToLong(reply -> unlessOvertaken(reply).whole(0))
                    .sum();
        }
        return total;
    }
}
