package io.github.rankcache.cache.internal.write;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.cache.internal.local.LocalCopies;
import io.github.rankcache.cache.internal.source.SourceReader;
import io.github.rankcache.cache.internal.write.Change.Action;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.Sink;
import io.github.rankcache.internal.write.WriteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Carries out {@code refresh} and {@code evict}. What Redis cannot take is buffered and retried. */
public final class Invalidator {
    private static final Log log = LogFactory.getLog(Invalidator.class);
    private static final int RETRIES_PER_BATCH = 250;

    private final Redis redis;
    private final SourceReader source;
    private final KeyLeases leases;
    private final BackgroundLoader loader;
    private final LocalCopies local;
    private final Supplier<CompletableFuture<Void>> requestReload;
    private final BatchWriter<Change> retries;
    private final OpenChanges open = new OpenChanges(this::sendOrKeep);
    private final AtomicBoolean reloadQueued = new AtomicBoolean();

    public Invalidator(
            String cache,
            Redis redis,
            WriteBuffer buffer,
            SourceReader source,
            KeyLeases leases,
            BackgroundLoader loader,
            LocalCopies local,
            Supplier<CompletableFuture<Void>> requestReload) {
        this.redis = redis;
        this.source = source;
        this.leases = leases;
        this.loader = loader;
        this.local = local;
        this.requestReload = requestReload;
        this.retries = buffer.writer("Evicting from cache " + cache, new Retries());
    }

    public void evict(List<ResolvedKey> keys) {
        open.add(changes(keys, Action.EVICT));
    }

    public void refresh(List<ResolvedKey> keys) {
        if (!source.loadsKeys()) {
            open.add(changes(keys, Action.RELOAD_ALL));
        } else if (source.mayReadStale()) {
            // After a commit this thread still holds its connection, and must not wait for a second one.
            open.add(changes(keys, Action.EVICT_AND_LOAD));
        } else {
            replace(keys);
        }
    }

    private static List<Change> changes(List<ResolvedKey> keys, Action action) {
        return keys.stream().map(key -> new Change(key, action)).toList();
    }

    /** Tells whether this thread's transaction has refreshed or evicted any key. */
    public boolean hasOpenChanges() {
        return !open.isEmpty();
    }

    public boolean isOpenChange(ResolvedKey key) {
        return open.contains(key);
    }

    /** Loads keys again, and waits for that. Readers get the old values until the new ones are stored. */
    public void replace(List<ResolvedKey> keys) {
        int done = 0;
        try {
            while (done < keys.size()) {
                List<ResolvedKey> some = keys.subList(done, Math.min(done + source.batchSize(), keys.size()));
                loader.load(leases.seize(some), null);
                done += some.size();
            }
        } catch (RankCacheException e) {
            keys.subList(done, keys.size()).forEach(key -> retry(new Change(key, Action.EVICT_AND_LOAD), false, e));
            if (e instanceof SourceUnavailableException) {
                throw e;
            }
        } finally {
            keys.forEach(key -> local.drop(key.key()));
        }
    }

    /** Removes keys now, or throws. */
    public void evictAll(List<ResolvedKey> keys) {
        redis.deadline().await(send(changes(keys, Action.EVICT)));
    }

    /** Returns the number of changes that Redis has not taken yet. */
    public long unsent() {
        return retries.size();
    }

    public CompletableFuture<Void> flush() {
        return retries.sendNow();
    }

    private void sendOrKeep(List<Change> changes, boolean committed) {
        RankCacheException failure = null;
        for (List<Change> some : ListUtil.partition(changes, SourceReader.MAX_KEYS)) {
            try {
                if (failure == null) {
                    redis.deadline().await(send(some));
                }
            } catch (RankCacheException e) {
                failure = e;
            }
            for (Change change : some) {
                try {
                    if (failure != null) {
                        retry(change, committed, failure);
                    }
                } finally {
                    local.drop(change.key().key());
                }
            }
        }
    }

    private void retry(Change change, boolean committed, RankCacheException cause) {
        log.debug("Keeping a change for later", cause);
        if (committed) {
            if (!retries.force(change) && reloadQueued.compareAndSet(false, true)) {
                // There is no memory left for single keys. One reload replaces them all.
                retries.append(new Change(change.key(), Action.RELOAD_ALL));
            }
        } else if (!retries.offer(change)) {
            throw new BufferFullException(
                    "The change could not be sent, and the write buffer (rankcache.max-buffered) is full", cause);
        }
    }

    private CompletableFuture<Void> send(List<Change> changes) {
        List<ResolvedKey> evicted = keys(changes, action -> action != Action.RELOAD_ALL);
        List<CompletableFuture<?>> steps = new ArrayList<>();
        if (!evicted.isEmpty()) {
            steps.add(leases.evict(evicted).thenRun(() -> {
                evicted.forEach(key -> local.drop(key.key()));
                loader.defer(keys(changes, action -> action == Action.EVICT_AND_LOAD));
            }));
        }
        if (evicted.size() < changes.size()) {
            steps.add(requestReload.get());
        }
        return Futures.all(steps);
    }

    private static List<ResolvedKey> keys(List<Change> changes, Predicate<Action> wanted) {
        return changes.stream()
                .filter(change -> wanted.test(change.action()))
                .map(Change::key)
                .toList();
    }

    /** Needs no replay guard, because evicting a key twice costs only a miss. */
    private final class Retries implements Sink<Change> {
        @Override
        public int bytes(Change change) {
            return 24 + change.key().bytes();
        }

        @Override
        public Predicate<Change> newBatchLimit() {
            AtomicInteger size = new AtomicInteger();
            return change -> size.incrementAndGet() < RETRIES_PER_BATCH;
        }

        @Override
        public CompletableFuture<?> send(Batch<Change> batch) {
            if (!batch.isRetry()) {
                reloadQueued.set(false);
            }
            return Invalidator.this.send(batch.entries());
        }
    }
}
