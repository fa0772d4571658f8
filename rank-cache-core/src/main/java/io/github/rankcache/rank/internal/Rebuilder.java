package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a board from its source, on one node at a time, while writes go on.
 *
 * <p>It adds a generation to the layout, with a cutoff later than any event so far. From then on, events at or after
 * the cutoff are written to both generations. It lets the cutoff pass and commits settle, notes Redis's time, and loads
 * the older events from the source. A write of an older event goes to the new generation only if it was made after that
 * time: see {@link Snapshot#isInSource}. One change of the layout then switches all scopes at once. A node that takes
 * over from a dead one starts another generation, which also fences a paused one.
 */
final class Rebuilder {
    private static final Log log = LogFactory.getLog(Rebuilder.class);
    private static final Duration LEASE_POLL = Duration.ofMillis(100);
    private static final Duration MAX_RETRY_PAUSE = Duration.ofMinutes(1);

    private final Node node;
    private final BoardDefinition definition;
    private final Layouts layouts;
    private final BoardKeys keys;
    private final EventSource source;
    private final Upkeep upkeep;
    private final Activity rebuilds;
    private final Duration settleTime;
    private Duration retryPause = Duration.ZERO;
    private Deadline retryAt = Deadline.after(Duration.ZERO);

    Rebuilder(
            Node node,
            BoardDefinition definition,
            Layouts layouts,
            BoardKeys keys,
            EventSource source,
            Upkeep upkeep,
            Activity rebuilds,
            Duration settleTime) {
        this.node = node;
        this.definition = definition;
        this.layouts = layouts;
        this.keys = keys;
        this.source = source;
        this.upkeep = upkeep;
        this.rebuilds = rebuilds;
        this.settleTime = settleTime;
    }

    /**
     * Rebuilds the board if Redis lacks it, a rebuild was left unfinished, or the schedule says so; unless another node
     * is at it.
     */
    synchronized void step() {
        if (!isDue(Futures.join(layouts.get()).layout())) {
            return;
        }
        node.jobs().pause(Duration.ofNanos(retryAt.remainingNanos()));
        node.leases().tryAcquire(keys.lease("rebuild")).ifPresent(lease -> {
            try (lease) {
                if (isDue(Futures.join(layouts.refresh()).layout())) {
                    rebuild(lease);
                }
                retryPause = Duration.ZERO;
            } catch (RuntimeException e) {
                retryPause = Collections.min(List.of(retryPause.multipliedBy(2).plusMillis(500), MAX_RETRY_PAUSE));
                retryAt = Deadline.after(retryPause);
                throw e;
            }
        });
    }

    private boolean isDue(Layout layout) {
        Generation live = layout.live();
        return live == null
                || layout.next() != null
                || definition.rebuild.isDue(
                        Instant.ofEpochSecond(live.cutoff()),
                        node.clock().instant(),
                        node.settings().zone());
    }

    /** Waits for any rebuild under way, then does another, and returns the number of events. */
    long rebuildNow() {
        while (true) {
            Optional<Leases.Held> lease = node.leases().tryAcquire(keys.lease("rebuild"));
            if (lease.isPresent()) {
                try (Leases.Held held = lease.get()) {
                    return rebuild(held);
                }
            }
            node.jobs().pause(LEASE_POLL);
        }
    }

    private long rebuild(Leases.Held lease) {
        return rebuilds.run(() -> {
            long began = System.nanoTime();
            Generation next = begin();
            try {
                settle(next);
                Loader loader = load(next, lease);
                upkeep.prepare(next);
                lease.checkHeld();
                layouts.update(stored -> isSame(stored.layout().live(), next)
                        ? stored.layout()
                        : stored.layout().withNext(stillNext(stored, next)).switched());
                report(loader, began);
                return loader.loaded();
            } catch (RuntimeException e) {
                abandon(next, e);
                throw e;
            }
        });
    }

    /**
     * Takes over a generation that nothing has been loaded into, so that the writes it already has are kept; or else
     * starts one.
     */
    private Generation begin() {
        return requireNonNull(layouts.update(stored -> {
                    Layout layout = stored.layout();
                    Generation next = layout.next();
                    return next != null && next.queriedAt() == 0
                            ? layout
                            : layout.withNext(layout.latest().successor(layouts.cutoff(stored.newest())));
                })
                .layout()
                .next());
    }

    private void settle(Generation next) {
        if (!settleTime.isZero()) {
            // A cutoff pushed far ahead by an event in the future is not waited for.
            long untilCutoff = next.cutoff() * 1000 - node.clock().millis();
            node.jobs().pause(settleTime.plusMillis(Math.min(Math.max(untilCutoff, 0), 1000)));
        }
    }

    private Loader load(Generation next, Leases.Held lease) {
        AtomicLong queriedAt = new AtomicLong();
        layouts.update(stored -> {
            Generation current = stillNext(stored, next);
            if (current.queriedAt() == 0) {
                queriedAt.set(stored.redisMicros());
            } else if (current.queriedAt() != queriedAt.get()) {
                throw superseded();
            }
            return stored.layout().withNext(current.queried(queriedAt.get()));
        });
        Span period = new Span(since(next), next.cutoff());
        Loader loader = new Loader(node, layouts, keys, next, period, () -> {
            node.jobs().checkRunning();
            lease.checkHeld();
        });
        source.read(Instant.ofEpochSecond(period.from()), Instant.ofEpochSecond(period.to()), loader);
        loader.finish();
        return loader;
    }

    /** Reaches as far back as buckets are kept, since a window that is added later relies on them. */
    private long since(Generation generation) {
        long now = node.clock().instant().getEpochSecond();
        long since = generation.windows().keySet().stream()
                .mapToLong(window -> window instanceof Window.Bucketed bucketed
                        ? generation.keptFrom(bucketed.unit(), now)
                        : window instanceof Window.Decay decay ? now - decay.horizon() : 0)
                .min()
                .orElse(0);
        return Math.max(since, 0);
    }

    /**
     * Ends the double writes, unless the generation is still needed: then it is the note that makes some node try
     * again.
     */
    private void abandon(Generation next, RuntimeException failure) {
        try {
            layouts.update(stored -> {
                Layout layout = stored.layout();
                Generation live = layout.live();
                boolean handedOver = failure instanceof CancellationException;
                return !handedOver && isSame(layout.next(), next) && live != null && live.hasSameDefinition(next)
                        ? layout.withNext(null)
                        : layout;
            });
        } catch (RankCacheException e) {
            failure.addSuppressed(e);
        }
    }

    private void report(Loader loader, long began) {
        String line = "Rebuilt board " + definition.name + " from " + loader.loaded() + " events in "
                + (System.nanoTime() - began) / 1_000_000 + " ms";
        if (loader.skipped() == 0) {
            log.info(line);
        } else {
            log.warn(line + "; skipped " + loader.skipped()
                    + " whose id, time, points or scope was missing or not valid");
        }
    }

    /** Returns the stored state of a generation being built, or throws if it no longer is. */
    static Generation stillNext(Snapshot snapshot, Generation generation) {
        Generation next = snapshot.layout().next();
        if (next == null || !isSame(next, generation)) {
            throw superseded();
        }
        return next;
    }

    private static RankCacheException superseded() {
        return new RankCacheException("The rebuild was superseded by another, or Redis lost it");
    }

    private static boolean isSame(@Nullable Generation stored, Generation generation) {
        return stored != null && stored.id().equals(generation.id());
    }
}
