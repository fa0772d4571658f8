package io.github.rankcache.counter.internal.sync;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.daily.DailyTable;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.source.CountStore;
import io.github.rankcache.counter.internal.write.CounterWriter;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.Sink;
import io.github.rankcache.internal.write.WriteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes ids start from nothing. The stored total is taken to 0 by an amount, which the sync adds as any other. So a
 * reset waits for no lock of the host's, and a {@code ViewStore} needs no method for it.
 */
public final class Resets {
    private static final int ATTEMPTS = 20;

    private final Parts counter;
    private final Redis redis;
    private final Duration patience;
    private final WriteBuffer buffer;

    /** Holds the resets whose transactions have committed, until they have been done. */
    private final BatchWriter<String> committed;

    /** What it needs of its counter. */
    public record Parts(
            CounterKeys keys,
            Shards shards,
            BoardFeed feed,
            @Nullable DailyTable daily,
            CounterWriter writer,
            SyncJob sync) {}

    /** It waits at most {@code patience} for another node's sync. */
    public Resets(Parts counter, Duration patience, WriteBuffer buffer, Redis redis) {
        this.counter = counter;
        this.redis = redis;
        this.patience = patience;
        this.buffer = buffer;
        this.committed = buffer.writer("Resetting counter " + counter.keys().name(), new Retries());
    }

    public void reset(String id) {
        if (!committed.awaitRoom() && !HostTransaction.hasEnded()) {
            throw buffer.full("Counter " + counter.keys().name() + " cannot take the reset");
        }
        if (!HostTransaction.isActive()) {
            Futures.await(submit(id));
            return;
        }
        HostTransaction.afterCommit(() -> {
            committed.forceInOrder(id);
            redis.deadline().awaitQuietly(committed.sendNow());
        });
    }

    private CompletableFuture<Boolean> submit(String id) {
        return counter.writer()
                .sendNow()
                .thenCompose(sent -> counter.sync().betweenSyncs(patience, (token, sync) -> run(id, token, sync)));
    }

    private void run(String given, StopToken token, Runnable sync) {
        CountStore store = counter.feed().store();
        CountStore.Item row = store == null ? null : store.find(List.of(given)).get(given);
        String id = row == null ? given : row.id();
        for (int attempt = 1; ; attempt++) {
            // This ends any open claim, which would bring its days and points later.
            sync.run();
            if (counter.daily() != null) {
                counter.daily().delete(id, token);
            }
            if (dropAmounts(id, store)) {
                break;
            }
            if (attempt == ATTEMPTS) {
                throw new RankCacheException(
                        "Other nodes keep syncing counter " + counter.keys().name());
            }
        }
        counter.feed().takeBack(id, token);
        try {
            sync.run();
        } catch (RuntimeException e) {
            // Redis has the reset, and repeating it would drop what has been counted since.
            counter.sync().reconcileSoon();
        }
    }

    private boolean dropAmounts(String id, @Nullable CountStore store) {
        Shards shards = counter.shards();
        Shard shard = counter.keys().shardOf(id);
        if (store == null) {
            return shards.reset(shard.ofPoints(), "", id, 0) && shards.reset(shard, "", id, 0);
        }
        String position = shards.status(List.of(shard)).get(0).position();
        return shards.reset(
                shard, position, id, store.load(List.of(id)).totals().getOrDefault(id, 0L));
    }

    private final class Retries implements Sink<String> {
        @Override
        public int bytes(String id) {
            return Sink.bytesOf(id);
        }

        @Override
        public Predicate<String> newBatchLimit() {
            return id -> false;
        }

        @Override
        public CompletableFuture<?> send(Batch<String> batch) {
            return submit(batch.entries().get(0)).exceptionallyCompose(failure -> {
                if (!SqlErrors.isPermanent(failure)) {
                    return CompletableFuture.failedFuture(failure);
                }
                committed.lost(1, Futures.unwrap(failure));
                return CompletableFuture.completedFuture(false);
            });
        }
    }
}
