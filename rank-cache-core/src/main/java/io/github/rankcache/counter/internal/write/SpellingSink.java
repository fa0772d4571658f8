package io.github.rankcache.counter.internal.write;

import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.source.CountStore;
import io.github.rankcache.counter.internal.source.Spellings;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.BatchWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Gives views the id as their row spells it, and passes them on to the writer of that id's shard. It never fails. */
record SpellingSink(Spellings spellings, List<BatchWriter<BufferedAmount>> writers, LongSupplier backlog)
        implements CounterSink {
    /** Beyond this the database is not keeping up, and a view had better keep its spelling than be dropped. */
    private static final int MAX_BACKLOG = 5000;

    @Override
    public Predicate<BufferedAmount> newBatchLimit() {
        Set<String> ids = new HashSet<>();
        return views -> !ids.add(views.id) || ids.size() < CountStore.LOAD_SIZE;
    }

    @Override
    public CompletableFuture<?> send(Batch<BufferedAmount> batch) {
        List<String> ids =
                batch.entries().stream().map(views -> views.id).distinct().toList();
        return backlog.getAsLong() > MAX_BACKLOG
                ? passOn(batch.entries(), spellings.fromMemory(ids))
                : spellings.find(ids).thenCompose(rows -> passOn(batch.entries(), rows));
    }

    private CompletableFuture<Boolean> passOn(List<BufferedAmount> entries, Map<String, String> rows) {
        for (BufferedAmount views : entries) {
            String id = rows.getOrDefault(views.id, views.id);
            writers.get(CounterKeys.shardNumber(id)).append(views.withId(id));
        }
        // Whoever flushes this batch waits for Redis. If that fails, it is for the shard's writer to try again.
        return Futures.each(writers, writer -> writer.beginFlush().done()).handle((done, failure) -> true);
    }
}
