package io.github.rankcache.internal.sql;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.StopToken;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Keeps our share of one connection pool within {@code max-connections}. Work that needs a connection waits here for
 * its turn, first come first served.
 *
 * <p>One connection is kept for syncs. Streams and further syncs together take at most half, which always leaves one
 * for callers. A thread that already has a turn, or one of the host's connections, never waits for another.
 */
public final class ConnectionLimit {
    /** For an application without a pool. */
    public static final ConnectionLimit NONE = new ConnectionLimit(Integer.MAX_VALUE, Duration.ZERO, () -> true);

    private static final Duration CHECKPOINT_INTERVAL = Duration.ofMillis(50);

    private final int max;
    private final Duration timeout;
    private final BooleanSupplier hasHostConnection;

    // Guarded by this.
    private final Set<Turn> waiting = new LinkedHashSet<>();
    private final List<Turn> granted = new ArrayList<>();

    private enum Use {
        CALLER,
        STREAM,
        SYNC
    }

    private record Turn(Use use, int connections, Thread thread, CompletableFuture<Void> ready) {}

    ConnectionLimit(int max, Duration timeout, BooleanSupplier hasHostConnection) {
        this.max = max;
        this.timeout = timeout;
        this.hasHostConnection = hasHostConnection;
    }

    /** Runs a short read, or throws a {@link SourceUnavailableException} if it gets no turn within the timeout. */
    public <T> T forCaller(Supplier<T> work) {
        return run(Use.CALLER, 1, StopToken.NEVER, work);
    }

    /** Runs a reload or a check. The wait for a turn counts as progress. */
    public <T> T forStream(StopToken token, Supplier<T> work) {
        return forStream(token, 1, work);
    }

    /** As above, for work that holds several connections. It never counts for more than the share of all streams. */
    public <T> T forStream(StopToken token, int connections, Supplier<T> work) {
        return run(Use.STREAM, Math.min(connections, max / 2), token, work);
    }

    /** Runs one transaction of a sync. The wait for a turn counts as progress. */
    public <T> T forSync(StopToken token, Supplier<T> work) {
        return run(Use.SYNC, 1, token, work);
    }

    private <T> T run(Use use, int connections, StopToken token, Supplier<T> work) {
        Turn turn = new Turn(use, connections, Thread.currentThread(), new CompletableFuture<>());
        if (hasHostConnection.getAsBoolean() || !join(turn)) {
            return token.holdingConnection(work);
        }
        // Work that hangs for good must not keep its turn from the retry.
        Runnable unregister = token.onAbandon(() -> leave(turn));
        try {
            await(turn, token);
            return token.holdingConnection(work);
        } finally {
            unregister.run();
            leave(turn);
        }
    }

    private void await(Turn turn, StopToken token) {
        Deadline deadline = Deadline.after(timeout);
        while (!turn.ready().isDone()) {
            token.checkpoint();
            if (Thread.currentThread().isInterrupted()) {
                throw new RankCacheException("Interrupted while waiting for the database");
            }
            if (turn.use() == Use.CALLER && deadline.hasPassed()) {
                throw new SourceUnavailableException(
                        "The database is busy: none of rankcache.max-connections (" + max + ") came free in time");
            }
            Deadline.after(CHECKPOINT_INTERVAL).awaitQuietly(turn.ready());
        }
    }

    /** Returns false if the thread has a turn already. */
    private synchronized boolean join(Turn turn) {
        if (granted.stream().anyMatch(other -> other.thread().equals(turn.thread()))) {
            return false;
        }
        waiting.add(turn);
        grant();
        return true;
    }

    private synchronized void leave(Turn turn) {
        waiting.remove(turn);
        granted.remove(turn);
        grant();
    }

    private void grant() {
        int promised = 0;
        for (var turns = waiting.iterator(); turns.hasNext() && granted.size() < max; ) {
            Turn turn = turns.next();
            if (hasRoomFor(turn.use(), turn.connections() + promised)) {
                turns.remove();
                granted.add(turn);
                turn.ready().complete(null);
            } else if (turn.use() == Use.STREAM && promised == 0 && background() + turn.connections() <= max / 2) {
                // Only callers are in its way. A steady flow of them would never leave two connections free at once.
                promised = turn.connections();
            }
        }
    }

    private boolean hasRoomFor(Use use, int connections) {
        if (use == Use.SYNC && count(Use.SYNC) == 0) {
            return true;
        }
        long background = background() + connections;
        return background + count(Use.CALLER) < max && (use == Use.CALLER || background <= max / 2);
    }

    private long background() {
        return count(Use.STREAM) + Math.max(count(Use.SYNC) - 1, 0);
    }

    private long count(Use use) {
        return granted.stream()
                .filter(turn -> turn.use() == use)
                .mapToLong(Turn::connections)
                .sum();
    }
}
