package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import io.github.rankcache.internal.redis.Redis;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides when a cache is reloaded, and sees that one node at a time does it. */
final class Reloader {
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
    private static final Duration WAIT_STEP = Duration.ofMillis(100);
    private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(1);

    /**
     * Nodes that start within this time of a reload share it. A later start may follow a migration, and loads again.
     */
    private static final Duration SHARED_START = Duration.ofMinutes(1);

    /** Asking, however often, keeps the source busy for at most a fifth of the time, or until a minute has passed. */
    private static final int REST_PER_RELOAD = 4;

    private final CacheDefinition definition;
    private final Node node;
    private final Keys keys;
    private final CacheState state;
    private final Rows rows;
    private final LocalCopies local;
    private final Activity reloads;
    private final AtomicInteger stalls = new AtomicInteger();
    private volatile CompletableFuture<Void> ready = new CompletableFuture<>();
    private volatile Instant startedAt = Instant.EPOCH;
    private volatile Runnable wake = () -> {};
    private volatile @Nullable Reload running;

    /** A failure on this node that another node's reload has made good. */
    private volatile Activity.@Nullable Failure mended;

    private volatile boolean prepared;
    private volatile boolean preloaded;
    private volatile boolean seenLoaded;
    private volatile Duration backOff = Duration.ZERO;

    Reloader(CacheDefinition definition, Node node, Keys keys, CacheState state, Rows rows, LocalCopies local) {
        this.definition = definition;
        this.node = node;
        this.keys = keys;
        this.state = state;
        this.rows = rows;
        this.local = local;
        this.reloads = new Activity(node.clock());
    }

    /** The result is complete when start-up need wait no longer for this cache. */
    CompletableFuture<Void> start() {
        startedAt = node.clock().instant();
        preloaded = definition.preload() == Preload.NONE;
        ready = new CompletableFuture<>();
        Duration period = definition
                .reload()
                .next(startedAt, node.settings().zone())
                .flatMap(first -> definition
                        .reload()
                        .next(first, node.settings().zone())
                        .map(second -> Duration.between(first, second)))
                .orElse(Duration.ofDays(1));
        Duration pause = Collections.min(List.of(CHECK_EVERY, period.dividedBy(10)));
        wake = node.jobs().every("Loading cache " + definition.name(), pause, this::step)::wake;
        return ready;
    }

    /** Asks whichever node is first for a reload that begins after this call. */
    CompletableFuture<Void> ask() {
        return state.askForReload().thenRun(() -> wake.run());
    }

    /** Makes up for more changes than can be followed one by one. A cache that never fills itself is emptied. */
    void startOver() {
        if (fillsItself()) {
            Futures.join(ask());
        } else {
            reload(nothing -> {});
        }
    }

    /** Reloads now, after any reload that is under way. */
    LoadReport reload() {
        return reload(rows::readAll);
    }

    private LoadReport reload(Consumer<RowEncoder.Sink> source) {
        try {
            rows.prepare();
            while (true) {
                Optional<Leases.Held> lease = node.leases().tryAcquire(keys.reloadLease());
                if (lease.isPresent()) {
                    try (Leases.Held held = lease.get()) {
                        return run(held, source);
                    }
                }
                node.jobs().pause(WAIT_STEP);
            }
        } catch (RuntimeException e) {
            throw new RankCacheException("Cache " + definition.name() + " could not be reloaded: " + e.getMessage(), e);
        }
    }

    /** Reloads if that is due. After a failure it first waits, twice as long each time. */
    private void step() {
        try {
            node.jobs().pause(backOff);
            prepare();
            while (!reloadIfDue() && !preloaded) {
                node.jobs().pause(WAIT_STEP);
            }
            backOff = Duration.ZERO;
            ready.complete(null);
        } catch (RuntimeException e) {
            if (!Redis.isOutage(e)) {
                backOff = Collections.min(List.of(backOff.multipliedBy(2).plus(WAIT_STEP), LONGEST_BACK_OFF));
            }
            if (e instanceof InvalidSettingException && ready.completeExceptionally(e)) {
                return;
            }
            if (Redis.isOutage(e) || definition.preload() != Preload.WAIT) {
                ready.complete(null);
            }
            throw e;
        }
    }

    private void prepare() {
        if (!prepared) {
            try {
                rows.prepare();
            } catch (RuntimeException e) {
                reloads.failed(e);
                throw e;
            }
            prepared = true;
        }
        if (definition.preload() != Preload.WAIT) {
            ready.complete(null);
        }
    }

    /** Returns false if another node is at it. */
    private boolean reloadIfDue() {
        CacheState.Snapshot seen = state.read();
        if (!isDue(seen)) {
            if (seen.loaded() != null && fillsItself() && state.isPartlyLost(seen.loaded())) {
                Futures.join(ask());
            }
            reloads.currentFailure().ifPresent(failure -> mended = failure);
            return true;
        }
        Optional<Leases.Held> lease = node.leases().tryAcquire(keys.reloadLease());
        if (lease.isEmpty()) {
            return false;
        }
        try (Leases.Held held = lease.get()) {
            if (isDue(state.read())) {
                run(held, rows::readAll);
            }
            return true;
        }
    }

    private boolean fillsItself() {
        return definition.preload() != Preload.NONE || !definition.reload().isNone();
    }

    private boolean isDue(CacheState.Snapshot snapshot) {
        CacheState.Loaded loaded = snapshot.loaded();
        if (!preloaded
                && loaded != null
                && loaded.definition().equals(definition.fingerprint())
                && !loaded.finished().isBefore(startedAt.minus(SHARED_START))) {
            preloaded = true;
        }
        seenLoaded |= loaded != null;
        boolean lost = loaded == null && (definition.preload() != Preload.NONE || (seenLoaded && fillsItself()));
        if (!preloaded || lost || (snapshot.wanted() && !isResting(loaded))) {
            return true;
        }
        return definition
                .reload()
                .isDue(
                        loaded == null ? startedAt : loaded.began(),
                        node.clock().instant(),
                        node.settings().zone());
    }

    private boolean isResting(CacheState.@Nullable Loaded last) {
        if (last == null) {
            return false;
        }
        Duration rested = Duration.between(last.finished(), node.clock().instant());
        return !rested.isNegative()
                && rested.compareTo(LONGEST_BACK_OFF) < 0
                && rested.compareTo(
                                Duration.between(last.began(), last.finished()).multipliedBy(REST_PER_RELOAD))
                        < 0;
    }

    private LoadReport run(Leases.Held lease, Consumer<RowEncoder.Sink> source) {
        Reload reload = new Reload(definition, node, keys, state, lease);
        running = reload;
        try {
            LoadReport report = reloads.run(() -> watch(reload, node.jobs().submit(() -> reload.run(source))));
            preloaded = true;
            seenLoaded = true;
            stalls.set(0);
            return report;
        } finally {
            running = null;
            local.dropAll();
            var unused = ChangeFeed.publish(node.redis(), keys.channel(), keys.message(List.of()));
        }
    }

    /**
     * Gives up on a reload that gets nowhere, which would otherwise keep the lease for good. Each time it waits twice
     * as long, so a source that is merely slow gets through.
     */
    private LoadReport watch(Reload reload, CompletableFuture<LoadReport> result) {
        Duration patience = Collections.max(List.of(
                        node.settings().startupTimeout(), node.settings().leaseTime()))
                .multipliedBy(1L << Math.min(stalls.get(), 10));
        long progress = -1;
        Deadline deadline = Deadline.after(patience);
        while (true) {
            try {
                return Deadline.after(WAIT_STEP).await(result);
            } catch (RankCacheException e) {
                node.jobs().checkRunning();
                if (result.isDone()) {
                    return Futures.join(result);
                }
            }
            if (reload.progress() != progress) {
                progress = reload.progress();
                deadline = Deadline.after(patience);
            } else if (deadline.hasPassed()) {
                stalls.incrementAndGet();
                throw new RankCacheException("The source has given no row for " + patience.toMillis() + " ms");
            }
        }
    }

    Activity reloads() {
        return reloads;
    }

    Optional<String> behind() {
        Optional<String> failure = reloads.currentFailure()
                .filter(last -> !last.equals(mended))
                .map(last -> "loading failed: " + last.message());
        if (failure.isPresent() || preloaded) {
            return failure;
        }
        Reload reload = running;
        return Optional.of(
                reload != null
                        ? "still loading, after " + reload.rows() + " rows"
                        : node.redis()
                                .awayBecause()
                                .map(why -> "not loaded, as Redis is away: " + why)
                                .orElse(prepared ? "waiting for a load by another node" : "waiting for its source"));
    }
}
