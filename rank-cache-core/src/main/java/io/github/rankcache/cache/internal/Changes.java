package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Carries out {@code refresh} and {@code evict}, and keeps what Redis could not take until it can. */
final class Changes {
    private static final Log log = LogFactory.getLog(Changes.class);
    private static final int RETRIES_PER_BATCH = 250;

    private final Redis redis;
    private final Rows rows;
    private final KeyLeases leases;
    private final LoadQueue queue;
    private final LocalCopies local;
    private final Reloader reloader;
    private final BatchWriter<Change> retries;

    private enum Kind {
        EVICT,
        EVICT_AND_LOAD,
        RELOAD_ALL
    }

    private record Change(Target target, Kind kind) {}

    Changes(
            String name,
            Node node,
            Rows rows,
            KeyLeases leases,
            LoadQueue queue,
            LocalCopies local,
            Reloader reloader) {
        this.redis = node.redis();
        this.rows = rows;
        this.leases = leases;
        this.queue = queue;
        this.local = local;
        this.reloader = reloader;
        this.retries = node.buffer().writer("Evicting from cache " + name, new Retries());
    }

    void evict(Target target) {
        afterCommit(new Change(target, Kind.EVICT));
    }

    void refresh(Target target) {
        if (!rows.loadsKeys()) {
            afterCommit(new Change(target, Kind.RELOAD_ALL));
        } else if (rows.readsAreTainted()) {
            // After a commit this thread still holds its connection, and must not wait for a second one.
            afterCommit(new Change(target, Kind.EVICT_AND_LOAD));
        } else {
            replace(List.of(target));
        }
    }

    /** Loads keys again on this thread. Readers have the old values until the new ones are there. */
    void replace(List<Target> targets) {
        boolean loading = false;
        try {
            List<KeyLeases.Grant> grants = leases.seize(targets);
            loading = true;
            List<Value> values = leases.loadOrRelease(grants, rows);
            loading = false;
            leases.store(grants, values);
        } catch (RankCacheException e) {
            targets.forEach(target -> retry(new Change(target, Kind.EVICT_AND_LOAD), false, e));
            if (loading) {
                throw e;
            }
        } finally {
            targets.forEach(target -> local.drop(target.key()));
        }
    }

    /** Removes keys now, or throws. */
    void evictAll(List<Target> targets) {
        redis.deadline()
                .await(send(targets.stream()
                        .map(target -> new Change(target, Kind.EVICT))
                        .toList()));
    }

    /** Comes before each read from Redis, so that this node never reads a value that it has evicted. */
    void awaitRetries() {
        if (retries.size() > 0) {
            redis.deadline().await(retries.flush());
        }
    }

    long unsent() {
        return retries.size();
    }

    private void afterCommit(Change change) {
        boolean committing = TransactionSynchronizationManager.isActualTransactionActive();
        AfterCommit.run(() -> {
            try {
                redis.deadline().await(send(List.of(change)));
            } catch (RankCacheException e) {
                retry(change, committing, e);
            } finally {
                local.drop(change.target().key());
            }
        });
    }

    private void retry(Change change, boolean committed, RankCacheException cause) {
        log.debug("Keeping a change for later", cause);
        if (committed) {
            retries.force(change);
        } else if (!retries.offer(change)) {
            throw new RankCacheException("The change could not be sent, and rankcache.max-buffered is reached", cause);
        }
    }

    private CompletableFuture<Void> send(List<Change> changes) {
        List<Target> evicted = targets(changes, kind -> kind != Kind.RELOAD_ALL);
        List<CompletableFuture<?>> steps = new ArrayList<>();
        if (!evicted.isEmpty()) {
            List<Target> toLoad = targets(changes, kind -> kind == Kind.EVICT_AND_LOAD);
            steps.add(leases.evict(evicted).thenRun(() -> {
                evicted.forEach(target -> local.drop(target.key()));
                if (!toLoad.isEmpty()) {
                    queue.add(toLoad);
                }
            }));
        }
        if (evicted.size() < changes.size()) {
            steps.add(reloader.ask());
        }
        return Futures.all(steps);
    }

    private static List<Target> targets(List<Change> changes, Predicate<Kind> wanted) {
        return changes.stream()
                .filter(change -> wanted.test(change.kind()))
                .map(Change::target)
                .toList();
    }

    /** Needs no replay guard: to evict twice costs a miss, and nothing else. */
    private final class Retries implements Sink<Change> {
        @Override
        public void merge(Change earlier, Change later) {}

        @Override
        public Predicate<Change> newBatchLimit() {
            AtomicInteger size = new AtomicInteger();
            return change -> size.incrementAndGet() < RETRIES_PER_BATCH;
        }

        @Override
        public CompletableFuture<?> send(Batch<Change> batch) {
            return Changes.this.send(batch.entries());
        }
    }
}
