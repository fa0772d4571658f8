package io.github.rankcache.view.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.view.internal.Keys.Shard;
import io.github.rankcache.view.internal.Shards.Page;
import io.github.rankcache.view.internal.Shards.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * Moves views from Redis to the store, exactly once.
 *
 * <p>A shard's batches form a chain. Redis moves a page of pending views into a claim with a random token, and returns
 * that same claim to everyone until it is acknowledged. One SQL transaction replaces the previous token by this one in
 * the {@link Ledger} and adds the views, so a node that is late, by a retry or a pause, changes nothing.
 *
 * <p>When the tokens do not meet, one side has lost its past, and epoch and sequence number tell which. An empty Redis
 * has a newer epoch and only new views, and keeps them. One that went back in time gives up its views, since SQL may
 * have them. If SQL went back, only an open claim is in doubt.
 *
 * <p>None of this rests on the lease, which only spares nodes from repeating each other's work.
 */
final class Sync {
    private static final Log log = LogFactory.getLog(Sync.class);
    private static final Duration LEASE_RETRY = Duration.ofMillis(50);

    /** A claim that is refused this often in a row is not merely being taken by other nodes. */
    private static final int MAX_REFUSALS = 3;

    private final Setup setup;
    private final Node node;
    private final Figures figures;
    private final Store store;
    private final Shards shards;
    private final Lock running = new ReentrantLock();
    private volatile boolean prepared;

    Sync(Setup setup, Store store) {
        this.setup = setup;
        this.node = setup.node();
        this.figures = setup.figures();
        this.store = store;
        this.shards = new Shards(node.redis());
    }

    /** Syncs unless another node is doing so. */
    void runIfFree() {
        running.lock();
        try {
            figures.syncs.run(() -> {
                prepare();
                Optional<Leases.Held> lease =
                        node.leases().tryAcquire(setup.keys().syncLease());
                if (lease.isEmpty()) {
                    look();
                }
                return lease.map(this::syncHolding).orElse(0L);
            });
        } finally {
            running.unlock();
        }
    }

    /**
     * Syncs every view that Redis has now, and returns how many this node wrote. With no ledger to keep two nodes
     * apart, it waits for the lease for at most {@code patience}.
     */
    long run(Duration patience) {
        running.lock();
        try {
            return figures.syncs.run(() -> {
                prepare();
                return store.ledger() != null ? sync() : syncHolding(awaitLease(patience));
            });
        } finally {
            running.unlock();
        }
    }

    private void prepare() {
        store.prepare();
        prepared = true;
    }

    boolean isPrepared() {
        return prepared;
    }

    private Leases.Held awaitLease(Duration patience) {
        Deadline deadline = Deadline.after(patience);
        while (true) {
            Optional<Leases.Held> lease = node.leases().tryAcquire(setup.keys().syncLease());
            if (lease.isPresent()) {
                return lease.get();
            }
            if (deadline.hasPassed()) {
                throw new RankCacheException("Another node is still syncing counter " + setup.name());
            }
            node.jobs().pause(LEASE_RETRY);
        }
    }

    private long syncHolding(Leases.Held lease) {
        try (lease) {
            return sync();
        }
    }

    /** Reads where the shards stand, and notes the backlog. */
    List<Status> look() {
        List<Status> all = shards.status(setup.keys().shards());
        long waited = all.stream().mapToLong(Status::waitedMicros).max().orElse(0);
        figures.backlog =
                new Figures.Backlog(all.stream().mapToLong(Status::unsynced).sum(), System.nanoTime() - waited * 1000);
        return all;
    }

    private long sync() {
        List<Status> all = look();
        Ledger ledger = store.ledger();
        if (ledger != null) {
            // Idle shards too: one that has gone back in time would otherwise lose its next views.
            Map<Integer, Ledger.Row> rows = ledger.rows();
            for (Status status : all) {
                Ledger.Row row = rows.getOrDefault(status.shard().number(), Ledger.Row.MISSING);
                if (!status.position().endsWith(":" + row.token())) {
                    reconcile(status.shard(), status.position(), row);
                }
            }
        }
        Deque<Scan> scans = new ArrayDeque<>();
        all.stream().filter(status -> status.unsynced() > 0).forEach(status -> scans.add(new Scan(status.shard())));
        if (scans.isEmpty()) {
            return 0;
        }
        long before = figures.synced.sum();
        RuntimeException failure = drain(scans);
        look();
        if (failure != null) {
            throw failure;
        }
        return figures.synced.sum() - before;
    }

    /** Takes a page of each shard in turn. A shard that fails holds up no other; the first failure is returned. */
    private @Nullable RuntimeException drain(Deque<Scan> scans) {
        RuntimeException failure = null;
        while (!scans.isEmpty()) {
            node.jobs().checkRunning();
            Scan scan = scans.remove();
            scan.fetch();
            if (!scans.isEmpty()) {
                // Redis prepares the next claim while SQL takes this one.
                scans.element().fetch();
            }
            try {
                if (scan.step()) {
                    scans.add(scan);
                }
            } catch (RuntimeException e) {
                if (Redis.isOutage(e) || e instanceof CannotCreateTransactionException) {
                    throw e;
                }
                failure = failure == null ? e : failure;
            }
        }
        return failure;
    }

    private Standing reconcile(Shard shard, String position, Ledger.Row row) {
        Shards.Reconciled result = shards.reconcile(shard, position, row);
        if (result.givenUp() > 0) {
            figures.inDoubt.add(result.givenUp());
            log.warn(
                    "Counter " + setup.name() + " gave up " + result.givenUp() + " views that SQL may already have, as "
                            + (result.stood() == Standing.REDIS_BEHIND ? "Redis" : "rankcache_sync")
                            + " has gone back in time");
        }
        return result.stood();
    }

    /** One pass over a shard's pending views, which ends however fast new ones arrive. */
    private final class Scan {
        private final Shard shard;
        private String cursor = Shards.SCAN_START;
        private @Nullable CompletableFuture<Page> next;
        private int refusals;

        Scan(Shard shard) {
            this.shard = shard;
        }

        void fetch() {
            if (next == null) {
                next = shards.claim(shard, cursor);
            }
        }

        /** Settles the fetched page, and tells whether there is more. */
        boolean step() {
            Page page = Futures.join(requireNonNull(next));
            next = null;
            Claim claim = page.claim();
            if (claim != null && !settle(claim)) {
                if (++refusals > MAX_REFUSALS) {
                    throw new RankCacheException("rankcache_sync keeps refusing the batches of counter " + setup.name()
                            + ". Do two Redis servers sync to it under one namespace?");
                }
                return true;
            }
            refusals = 0;
            if (page.cursor() == null) {
                return true;
            }
            cursor = page.cursor();
            return !cursor.equals(Shards.SCAN_START);
        }

        /** Returns false if the claim may still be open. */
        private boolean settle(Claim claim) {
            Optional<Set<String>> withoutRow = store.add(claim);
            if (withoutRow.isPresent()) {
                claim.views()
                        .forEach((id, views) ->
                                (withoutRow.get().contains(id) ? figures.noRow : figures.synced).add(views));
                shards.acknowledge(claim, withoutRow.get());
                return true;
            }
            Ledger ledger = store.ledger();
            if (ledger == null) {
                return true;
            }
            Ledger.Row row = ledger.rows().getOrDefault(shard.number(), Ledger.Row.MISSING);
            if (row.token() == claim.token()) {
                shards.acknowledge(claim, store.withoutRow(claim.views().keySet()));
                return true;
            }
            if (reconcile(shard, claim.position(), row) == Standing.MOVED) {
                refusals = 0;
            }
            return false;
        }
    }
}
