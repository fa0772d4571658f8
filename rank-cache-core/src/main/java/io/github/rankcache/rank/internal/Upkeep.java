package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A board's background work, done by one node at a time: building windows ahead of their rollover, and sweeping. Only
 * the board itself and large scopes that are being read are built ahead; other scopes roll over when they are next
 * read.
 */
final class Upkeep {
    /** A smaller window rolls over within a few milliseconds of its next read. */
    private static final long LARGE = 1000;

    private static final Duration SWEEP_TIME = Duration.ofSeconds(1);

    private final Node node;
    private final Layouts layouts;
    private final BoardKeys keys;
    private final Roller roller;
    private final Sweeper sweeper;
    private final Cache<String, Boolean> largeScopes = Caffeine.newBuilder()
            .maximumSize(1000)
            .expireAfterAccess(Duration.ofHours(1))
            .executor(Runnable::run)
            .build();
    /** Checked again now and then, as a scope may be cleared and filled anew. */
    private final Cache<Goal, Boolean> reached = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofSeconds(30))
            .executor(Runnable::run)
            .build();

    private record Goal(String generation, String scope, Window window, Span now, Span horizon) {}

    Upkeep(Node node, Layouts layouts, BoardKeys keys, Roller roller) {
        this.node = node;
        this.layouts = layouts;
        this.keys = keys;
        this.roller = roller;
        this.sweeper = new Sweeper(node, layouts, keys, roller);
    }

    void wasRead(String scope, long size) {
        if (size >= LARGE && !scope.equals(BoardKeys.ROOT)) {
            largeScopes.asMap().putIfAbsent(scope, true);
        }
    }

    /** Does what is due, and returns true if sweeping is left to do. */
    synchronized boolean step() {
        Snapshot snapshot = Futures.join(layouts.refresh());
        Generation live = snapshot.layout().live();
        long now = now();
        List<Goal> goals = live == null
                ? List.of()
                : goals(live, now).stream()
                        .filter(goal -> reached.getIfPresent(goal) == null)
                        .toList();
        List<Goal> open = goals.stream()
                .filter(goal -> !roller.isRolled(
                        snapshot, goal.generation(), goal.scope(), goal.window(), now, horizon(goal, snapshot, now)))
                .toList();
        boolean more = false;
        if (!open.isEmpty() || sweeper.hasWork(snapshot, now)) {
            Optional<Leases.Held> lease = node.leases().tryAcquire(keys.lease("upkeep"));
            if (lease.isEmpty()) {
                return false;
            }
            try (Leases.Held held = lease.get()) {
                open.forEach(goal ->
                        roller.roll(goal.generation(), goal.scope(), goal.window(), now, horizon(goal, snapshot, now)));
                more = sweep(held);
            }
        }
        goals.forEach(goal -> reached.put(goal, true));
        return more;
    }

    /** Brings a generation that is about to go live to where {@link #step} keeps the live one. */
    void prepare(Generation generation) {
        long now = now();
        goals(generation, now)
                .forEach(goal -> roller.roll(
                        generation.id(),
                        goal.scope(),
                        goal.window(),
                        now,
                        Roller.horizon(goal.window(), now, generation.zone())));
    }

    private List<Goal> goals(Generation generation, long now) {
        List<Goal> goals = new ArrayList<>();
        ZoneId zone = generation.zone();
        for (Window window : generation.windows().keySet()) {
            Span current = window.span(now, zone);
            Span ahead = window.span(Roller.horizon(window, now, zone), zone);
            Stream.concat(Stream.of(BoardKeys.ROOT), largeScopes.asMap().keySet().stream())
                    .forEach(scope -> goals.add(new Goal(generation.id(), scope, window, current, ahead)));
        }
        return goals;
    }

    private static long horizon(Goal goal, Snapshot snapshot, long now) {
        return Roller.horizon(
                goal.window(), now, requireNonNull(snapshot.layout().live()).zone());
    }

    private boolean sweep(Leases.Held lease) {
        Deadline deadline = Deadline.after(SWEEP_TIME);
        while (lease.isHeld() && !deadline.hasPassed()) {
            node.jobs().checkRunning();
            Snapshot snapshot = Futures.join(layouts.refresh());
            if (!sweeper.hasWork(snapshot, now())) {
                return false;
            }
            sweeper.sweepSome(snapshot, now());
        }
        return true;
    }

    private long now() {
        return node.clock().instant().getEpochSecond();
    }
}
