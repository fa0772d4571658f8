package io.github.rankcache.rank.internal.upkeep;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import io.github.rankcache.rank.internal.layout.LayoutStore;
import io.github.rankcache.rank.internal.layout.ScopeState;
import io.github.rankcache.rank.internal.layout.ScriptCall;
import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.Span;
import io.github.rankcache.rank.internal.window.Window;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rolls windows over, in slices of {@code roll.lua}.
 *
 * <p>The next span is built beside the current one, which is still read and written. A sum is the current window less
 * the buckets that leave plus those that arrive, or the plain union of its buckets where those are fewer. A span that
 * has been begun is always finished first, so that nodes whose clocks differ never undo each other's work.
 *
 * <p>A span for which Redis has no room is deleted again. When its time has come, it is built from its buckets in the
 * room of the old one.
 */
public record Roller(Redis redis, LayoutStore layouts, BoardKeys keys, Activity rollovers) {
    private static final Script ROLL = Script.load(Roller.class, "roll.lua");
    private static final Script DROP = Script.load(Roller.class, "drop-window.lua");

    /** Long enough for some ten million members. Building earlier would only double memory and writes for longer. */
    private static final long MAX_LEAD_SECONDS = 900;

    /**
     * The call that builds some of a span.
     *
     * @param hasRoom whether the span takes the room of one that was deleted for it
     * @param ifFull the arguments of {@code drop-window.lua} if Redis has no room for it
     */
    private record Slice(Command command, String window, boolean hasRoom, Map<String, ?> ifFull) {}

    /** Returns the epoch second from which a window's next span is built ahead of its rollover. */
    static long buildsAheadFrom(Window window, long now, ZoneId zone) {
        long step = window instanceof Window.Bucketed bucketed
                ? bucketed.unit().seconds
                : window instanceof Window.Decay decay ? decay.halfLife() : 0;
        return window.nextRollover(now, zone) - Math.min(MAX_LEAD_SECONDS, step / 2);
    }

    /** Brings a window of a scope up to {@code now}, and builds the span {@code ahead}, if any, to follow it. */
    public void roll(StopToken stop, String generationId, String scope, Window window, long now, @Nullable Span ahead) {
        LayoutSnapshot snapshot = Futures.join(layouts.get());
        while (true) {
            Slice slice = plan(snapshot, generationId, scope, window, now, ahead);
            if (slice == null) {
                return;
            }
            try {
                if (LayoutStore.isStale(rollovers.run(() -> runSlices(stop, slice)))) {
                    snapshot = Futures.join(layouts.refresh());
                }
            } catch (RankCacheException e) {
                if (!Redis.isFull(e)) {
                    throw e;
                }
                Futures.join(layouts.run(latest -> redis.submit(
                        drop(layouts, keys, latest, generationId, scope, slice.window(), slice.ifFull()))));
                if (!slice.ifFull().containsKey("replacement")) {
                    throw e;
                }
            }
        }
    }

    /** Returns the call that deletes a scope's window, unless that has moved on. */
    public static Command drop(
            LayoutStore layouts,
            BoardKeys keys,
            LayoutSnapshot snapshot,
            String generation,
            String scope,
            String window,
            Map<String, ?> arguments) {
        ScriptCall call = layouts.call(DROP, snapshot, keys.state(generation, scope));
        call.keys(keys.window(generation, window, scope));
        Map<String, Object> all = new HashMap<>(arguments);
        all.put("window", window);
        return call.with(all);
    }

    boolean isRolled(
            LayoutSnapshot snapshot, String generationId, String scope, Window window, long now, @Nullable Span ahead) {
        return plan(snapshot, generationId, scope, window, now, ahead) == null;
    }

    private Reply runSlices(StopToken stop, Slice slice) {
        stop.checkpoint();
        Reply reply = redis.call(slice.command());
        while (reply.text(0).equals("more")) {
            stop.checkpoint();
            if (!slice.hasRoom()) {
                layouts.requireHeadroom();
            }
            reply = redis.call(slice.command());
        }
        return reply;
    }

    /** Returns the call that builds the span due next, or null if none is. */
    private @Nullable Slice plan(
            LayoutSnapshot snapshot, String generationId, String scope, Window window, long now, @Nullable Span ahead) {
        Generation generation = snapshot.layout().generationsAndViews().stream()
                .filter(known -> known.id().equals(generationId))
                .findFirst()
                .orElse(null);
        String id = generation == null ? null : generation.windows().get(window);
        if (generation == null || id == null || window instanceof Window.All) {
            return null;
        }
        ScopeState state = Futures.join(layouts.readScope(generationId, scope));
        ScopeState.Slot current = state.current().get(id);
        ScopeState.Slot coming = state.coming().get(id);
        if (!state.exists() || (current == null && window instanceof Window.Decay)) {
            return null;
        }
        Span present = window.span(now, generation.zone());
        boolean behind = current == null || current.span().to() < present.to();
        Span wanted = behind || ahead == null ? present : ahead;
        if (current != null && !behind && (current.span().to() >= wanted.to() || (coming != null && coming.ready()))) {
            return null;
        }
        ScopeState.Slot target = coming != null
                ? coming
                : new ScopeState.Slot(current != null && current.name().equals("a") ? "b" : "a", wanted, false);
        ScriptCall call = layouts.call(ROLL, snapshot, keys.state(generationId, scope));
        call.keys(keys.window(generationId, id, scope));
        List<Map<String, ?>> sources = new ArrayList<>();
        sources(generation, scope, window, id, current, target.span())
                .forEach((key, weight) -> sources.add(Map.of("sourceKey", call.key(key), "weight", weight)));
        Command command = call.with(Map.of(
                "window",
                id,
                "mode",
                generation.mode(window),
                "ties",
                generation.rules().ties().text(),
                "promote",
                behind,
                "current",
                current == null ? "" : current.head(),
                "next",
                target.head(),
                "sources",
                sources));
        // A window's first span is in slot a, so slot b alone tells every node that it replaces one.
        boolean replaces = current == null && target.name().equals("b");
        return new Slice(
                command,
                id,
                replaces,
                current != null && behind && window instanceof Window.Bucketed
                        ? Map.of(
                                "current",
                                current.head(),
                                "replacement",
                                new ScopeState.Slot("b", present, false).head())
                        : Map.of("current", current == null ? "" : current.head(), "onlyNext", true));
    }

    /**
     * Returns the keys that make up a span, with their weights. Every node must list the same, since progress is a
     * place in this list.
     */
    private Map<String, Double> sources(
            Generation generation,
            String scope,
            Window window,
            String id,
            ScopeState.@Nullable Slot current,
            Span target) {
        Map<String, Double> sources = new LinkedHashMap<>();
        Double carried = null;
        if (current != null && window instanceof Window.Decay decay) {
            carried = decay.fade(target.from() - current.span().from());
        } else if (current != null
                && generation.score() == Score.SUM
                && 2 * (target.from() - current.span().from()) < target.to() - target.from()) {
            carried = 1.0;
        }
        // With times, the side hash alone has every value.
        if (current != null && carried != null && !generation.rules().isTimed()) {
            sources.put(keys.slot(generation.id(), id, current.name(), scope), carried);
        }
        if (window instanceof Window.Bucketed bucketed) {
            BiConsumer<Span, Double> add = (span, weight) -> Bucket.covering(bucketed.unit(), span, generation.zone())
                    .forEach(bucket -> sources.put(keys.bucket(generation.id(), bucket, scope), weight));
            if (current != null && carried != null) {
                add.accept(new Span(current.span().from(), target.from()), -1.0);
                add.accept(new Span(current.span().to(), target.to()), 1.0);
            } else {
                add.accept(target, 1.0);
            }
        }
        // It comes last, since a build that was stored in format 1 counted its place without it.
        if (current != null && carried != null) {
            sources.put(keys.side(generation.id(), id, current.name(), scope), carried);
        }
        return sources;
    }
}
