package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rolls windows over, in slices of {@code roll.lua}.
 *
 * <p>The next span is built beside the current one, which is still read and written. A sum is the current window less
 * the buckets that leave plus those that arrive, or the plain union of its buckets where those are fewer. A span that
 * has been begun is always finished first, so that nodes whose clocks differ never undo each other's work.
 */
record Roller(Node node, Layouts layouts, BoardKeys keys, Activity rollovers) {
    private static final Script ROLL = Script.load(Roller.class, "roll.lua");

    /** Long enough for some ten million members. Building earlier would only double memory and writes for longer. */
    private static final long MAX_LEAD_SECONDS = 900;

    /** Returns a moment within the span that a window should have ready now: its next one if that begins soon. */
    static long horizon(Window window, long now, ZoneId zone) {
        long rollover = window.nextRollover(now, zone);
        long step = window instanceof Window.Bucketed bucketed
                ? bucketed.unit().seconds
                : window instanceof Window.Decay decay ? decay.halfLife() : 0;
        return rollover - now <= Math.min(MAX_LEAD_SECONDS, step / 2) ? rollover : now;
    }

    /**
     * Brings a window of a scope up to the moment {@code now}, and has its span of the moment {@code horizon} ready to
     * follow.
     */
    void roll(String generationId, String scope, Window window, long now, long horizon) {
        Snapshot snapshot = Futures.join(layouts.get());
        while (true) {
            Command slice = plan(snapshot, generationId, scope, window, now, horizon);
            if (slice == null) {
                return;
            }
            if (Layouts.isStale(rollovers.run(() -> runSlices(slice)))) {
                snapshot = Futures.join(layouts.refresh());
            }
        }
    }

    boolean isRolled(Snapshot snapshot, String generationId, String scope, Window window, long now, long horizon) {
        return plan(snapshot, generationId, scope, window, now, horizon) == null;
    }

    private Reply runSlices(Command slice) {
        Reply reply;
        do {
            node.jobs().checkRunning();
            reply = node.redis().call(slice);
        } while (reply.text(0).equals("more"));
        return reply;
    }

    /** Returns the call that builds the span due next, or null if none is. */
    private @Nullable Command plan(
            Snapshot snapshot, String generationId, String scope, Window window, long now, long horizon) {
        Generation generation = snapshot.layout().generations().stream()
                .filter(known -> known.id().equals(generationId))
                .findFirst()
                .orElse(null);
        String id = generation == null ? null : generation.windows().get(window);
        if (generation == null || id == null || window instanceof Window.All) {
            return null;
        }
        ScopeState state = Futures.join(ScopeState.read(node.redis(), keys.state(generationId, scope)));
        ScopeState.Slot current = state.current().get(id);
        ScopeState.Slot coming = state.coming().get(id);
        if (!state.exists() || (current == null && window instanceof Window.Decay)) {
            return null;
        }
        boolean behind = current == null
                || current.span().to() < window.span(now, generation.zone()).to();
        Span wanted = window.span(behind ? now : horizon, generation.zone());
        if (current != null && !behind && (current.span().to() >= wanted.to() || (coming != null && coming.ready()))) {
            return null;
        }
        ScopeState.Slot target = coming != null
                ? coming
                : new ScopeState.Slot(current != null && current.name().equals("a") ? "b" : "a", wanted, false);
        Command command = layouts.command(ROLL, snapshot)
                .key(keys.state(generationId, scope))
                .keys(keys.window(generationId, id, scope))
                .arg(id)
                .arg(current == null ? "" : current.head())
                .arg(target.head())
                .arg(
                        window instanceof Window.Decay
                                ? "decay"
                                : generation.score().mode())
                .arg(behind ? 1 : 0);
        sources(generation, scope, window, id, current, target.span())
                .forEach((key, weight) -> command.key(key).number(weight));
        return command;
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
        if (current != null && window instanceof Window.Decay decay) {
            sources.put(
                    keys.slot(generation.id(), id, current.name(), scope),
                    decay.fade(target.from() - current.span().from()));
        } else if (window instanceof Window.Bucketed bucketed) {
            BiConsumer<Span, Double> add = (span, weight) -> Bucket.covering(bucketed.unit(), span, generation.zone())
                    .forEach(bucket -> sources.put(keys.bucket(generation.id(), bucket, scope), weight));
            if (current != null
                    && generation.score() == Score.SUM
                    && 2 * (target.from() - current.span().from()) < target.to() - target.from()) {
                sources.put(keys.slot(generation.id(), id, current.name(), scope), 1.0);
                add.accept(new Span(current.span().from(), target.from()), -1.0);
                add.accept(new Span(current.span().to(), target.to()), 1.0);
            } else {
                add.accept(target, 1.0);
            }
        }
        return sources;
    }
}
