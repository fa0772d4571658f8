package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.layout.Rules;
import io.github.rankcache.rank.internal.layout.ScopeState;
import io.github.rankcache.rank.internal.upkeep.Roller;
import io.github.rankcache.rank.internal.window.Window;
import io.github.rankcache.rank.internal.write.StoredValue;
import java.time.ZoneId;
import java.util.Map;
import java.util.function.BiConsumer;

/** Reads the slots of windows for a check. */
final class WindowSlots {

    private static final StoredValue ANY = new StoredValue(0, 0);

    private WindowSlots() {}

    /** Returns a scope's state, after deleting a window that is further ahead than any right clock could roll it. */
    static ScopeState unlessAhead(
            BoardStore store, OpenCheck check, Generation keysOf, String scope, ScopeState state, Window window) {
        String id = keysOf.idOf(window);
        ZoneId zone = keysOf.zone();
        long latest = check.clock().instant().getEpochSecond() + Generation.CLOCK_TOLERANCE_SECONDS;
        ScopeState.Slot current = state.current().get(id);
        if (current == null || current.span().to() <= window.span(latest, zone).to()) {
            return state;
        }
        store.call(
                check.generation(),
                snapshot -> Roller.drop(
                        store.layouts(),
                        store.keys(),
                        snapshot,
                        keysOf.id(),
                        scope,
                        id,
                        Map.of("current", current.head())));
        return Futures.join(store.layouts().readScope(keysOf.id(), scope));
    }

    /**
     * Scans a slot's values. On a board with times, the sorted set only orders them, and its ids go to {@code ranked}.
     */
    static void scan(
            KeyScanner scanner,
            BoardKeys keys,
            Generation generation,
            String scope,
            Window window,
            ScopeState.Slot slot,
            BiConsumer<String, StoredValue> values,
            BiConsumer<String, StoredValue> ranked) {
        String id = generation.idOf(window);
        Rules rules = generation.rules();
        BiConsumer<String, String> parsed = (member, text) -> values.accept(member, StoredValue.parse(text));
        scanner.add(keys.side(generation.id(), id, slot.name(), scope), parsed);
        scanner.add(
                keys.slot(generation.id(), id, slot.name(), scope),
                rules.isTimed() ? (member, text) -> ranked.accept(rules.idOf(member), ANY) : parsed);
    }

    /** Tells whether a board with times has an id's value, but not its rank. That is right only for a hidden id. */
    static boolean isUnranked(Generation generation, Tally.Entry entry) {
        StoredValue stored = entry.get(Tally.Side.STORED);
        return generation.rules().isTimed()
                && stored != null
                && entry.get(Tally.Side.RANKED) == null
                && (stored.score() != 0 || generation.score() != Score.SUM);
    }
}
