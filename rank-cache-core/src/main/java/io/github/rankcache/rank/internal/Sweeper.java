package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Unlinks what a board no longer needs: old buckets, windows left behind, empty scopes and replaced generations. Safe
 * beside writes.
 */
record Sweeper(Node node, Layouts layouts, BoardKeys keys, Roller roller) {
    private static final Script DUE = Script.load(Sweeper.class, "due-scopes.lua");
    private static final Script MARK_DUE = Script.load(Sweeper.class, "mark-due.lua");
    private static final Script SWEEP = Script.load(Sweeper.class, "sweep.lua");
    private static final int SCOPES_AT_ONCE = 50;

    boolean hasWork(Snapshot snapshot, long now) {
        Layout layout = snapshot.layout();
        Generation live = layout.live();
        return layout.untidy()
                || !layout.retired().isEmpty()
                || (live != null && !due(live.id(), Long.toString(now)).isEmpty());
    }

    /** Sweeps a few scopes. */
    void sweepSome(Snapshot snapshot, long now) {
        Layout layout = snapshot.layout();
        Generation live = layout.live();
        if (!layout.retired().isEmpty()) {
            String retired = layout.retired().get(0);
            if (!sweep(snapshot, retired, null, due(retired, AddPoints.NEVER), now)) {
                layouts.update(stored -> stored.layout().swept(retired));
            }
        } else if (live != null && layout.untidy()) {
            markAllDue(live);
            layouts.update(stored -> stored.version().equals(snapshot.version())
                    ? stored.layout().withUntidy(false)
                    : stored.layout());
        } else if (live != null) {
            sweep(snapshot, live.id(), live, due(live.id(), Long.toString(now)), now);
        }
    }

    private List<String> due(String generation, String until) {
        Reply reply = node.redis()
                .call(DUE.command().key(keys.scopes(generation)).arg(until).arg(SCOPES_AT_ONCE));
        return IntStream.range(0, reply.size()).mapToObj(reply::text).toList();
    }

    private void markAllDue(Generation live) {
        String cursor = "0";
        do {
            node.jobs().checkRunning();
            cursor = node.redis()
                    .call(MARK_DUE.command().key(keys.scopes(live.id())).arg(cursor))
                    .text(0);
        } while (!cursor.equals("0"));
    }

    /**
     * Sweeps scopes of the live generation, or of a retired one if {@code live} is null. One that changes meanwhile
     * stays due.
     */
    private boolean sweep(
            Snapshot snapshot, String generation, @Nullable Generation live, List<String> scopes, long now) {
        List<CompletableFuture<ScopeState>> states = scopes.stream()
                .map(scope -> ScopeState.read(node.redis(), keys.state(generation, scope)))
                .toList();
        List<Command> sweeps = new ArrayList<>();
        for (int i = 0; i < scopes.size(); i++) {
            ScopeState state = Futures.join(states.get(i));
            if (live == null || !rollOverdue(live, scopes.get(i), state, now)) {
                sweeps.add(command(snapshot, generation, live, scopes.get(i), state, now));
            }
        }
        node.redis().callAll(sweeps);
        return !scopes.isEmpty();
    }

    /** Decay has no buckets to expire: it is rolling over that drops what has faded. */
    private boolean rollOverdue(Generation live, String scope, ScopeState state, long now) {
        boolean rolled = false;
        for (Map.Entry<Window, String> window : live.windows().entrySet()) {
            ScopeState.Slot current = state.current().get(window.getValue());
            if (current != null
                    && window.getKey() instanceof Window.Decay decay
                    && decay.overdue(current.span()) <= now) {
                roller.roll(live.id(), scope, decay, now, now);
                rolled = true;
            }
        }
        return rolled;
    }

    private Command command(
            Snapshot snapshot, String generation, @Nullable Generation live, String scope, ScopeState state, long now) {
        List<String> unlinked = new ArrayList<>();
        List<String> fields = new ArrayList<>();
        long nextExpiry = Long.MAX_VALUE;
        for (Bucket bucket : state.buckets()) {
            long expiry = live == null || live.reach(bucket.unit()) == 0 ? now : live.expiry(bucket);
            if (expiry <= now) {
                unlinked.add(keys.bucket(generation, bucket, scope));
                fields.add("b:" + bucket.name());
            } else {
                nextExpiry = Math.min(nextExpiry, expiry);
            }
        }
        boolean hasBuckets = nextExpiry != Long.MAX_VALUE;

        Map<Window, String> defined = live == null ? Map.of() : live.windows();
        Set<String> dropped = state.windows(defined.values());
        Map<String, String> lasting = new LinkedHashMap<>();
        defined.forEach((window, id) -> {
            ScopeState.Slot current = state.current().get(id);
            if (window instanceof Window.Bucketed bucketed) {
                if (hasBuckets
                        && keepsItsBuckets(state, id, requireNonNull(live).keptFrom(bucketed.unit(), now))) {
                    dropped.remove(id);
                }
            } else if (current != null) {
                lasting.put(id, AddPoints.overdue(window, current.span()));
                dropped.remove(id);
            }
        });
        for (String id : dropped) {
            unlinked.addAll(keys.window(generation, id, scope));
            fields.addAll(List.of("w:" + id, "n:" + id));
        }

        Command command = layouts.command(SWEEP, snapshot)
                .key(keys.scopes(generation))
                .key(keys.state(generation, scope))
                .arg(scope)
                .arg(state.rev())
                .arg(hasBuckets ? Long.toString(nextExpiry) : AddPoints.NEVER)
                .arg(lasting.size());
        lasting.forEach((id, overdue) ->
                command.keys(keys.window(generation, id, scope)).arg(id).arg(overdue));
        return command.keys(unlinked).args(fields);
    }

    /**
     * A window goes with the first of its buckets, which its rollover would need. Its next read builds it from those
     * that are left.
     */
    private static boolean keepsItsBuckets(ScopeState state, String window, long keptFrom) {
        return Stream.of(state.current().get(window), state.coming().get(window))
                .allMatch(slot -> slot == null || slot.span().from() >= keptFrom);
    }
}
