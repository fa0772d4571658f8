package io.github.rankcache.counter.internal.source;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.collection.CollUtil;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.transaction.HostTransaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how rows spell their ids, so that {@code ann} and {@code Ann} are one id in Redis if they are one in SQL.
 * Only the database knows its collation, so it is asked, and its answers are kept for a minute. While it does not
 * answer, an id stays as it was given; the sync still adds its views to the right row.
 */
public final class Spellings {
    private static final Log log = LogFactory.getLog(Spellings.class);
    private static final int MAX_BYTES = 2_000_000;

    private final @Nullable CountStore store;
    private final Jobs jobs;
    private final Duration patience;
    private final Cache<String, String> known = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(Duration.ofMinutes(1))
            .maximumWeight(MAX_BYTES)
            .<String, String>weigher((id, row) -> 160 + 2 * (id.length() + row.length()))
            .build();

    /** A query that took too long. No other is begun until it has ended. */
    private volatile CompletableFuture<?> overdue = CompletableFuture.completedFuture(null);

    public Spellings(@Nullable CountStore store, Jobs jobs, Duration patience) {
        this.store = store;
        this.jobs = jobs;
        this.patience = patience;
    }

    /** Returns an id as its row spells it, or null if the store would have to be asked. */
    public @Nullable String known(String id) {
        return mayDiffer() ? known.getIfPresent(id) : id;
    }

    public boolean mayDiffer() {
        return store != null && store.hasSpellings();
    }

    /** Gives the spelling of each id whose row is found in time. It never blocks, and never fails. */
    public CompletableFuture<Map<String, String>> find(List<String> ids) {
        if (!overdue.isDone() || ids.stream().allMatch(id -> known(id) != null)) {
            return CompletableFuture.completedFuture(fromMemory(ids));
        }
        CompletableFuture<Map<String, String>> query = jobs.submit(() -> ask(ids));
        return query.copy().orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS).exceptionally(failure -> {
            overdue = query;
            return fromMemory(ids);
        });
    }

    /**
     * As {@link #find}, for a caller who waits. A transaction uses its own connection, as the pool may have no other.
     */
    public Map<String, String> findNow(List<String> ids) {
        return HostTransaction.isActive() ? ask(ids) : Futures.join(find(ids));
    }

    public Map<String, String> fromMemory(List<String> ids) {
        Map<String, String> found = new HashMap<>();
        ids.forEach(id -> found.computeIfAbsent(id, this::known));
        return found;
    }

    private Map<String, String> ask(List<String> ids) {
        Map<String, String> found = fromMemory(ids);
        List<String> unknown = ids.stream().filter(id -> !found.containsKey(id)).toList();
        try {
            for (List<String> some : CollUtil.split(unknown, CountStore.LOAD_SIZE)) {
                requireNonNull(store).find(some).forEach((id, item) -> {
                    found.put(id, item.id());
                    known.put(id, item.id());
                    known.put(item.id(), item.id());
                });
            }
        } catch (RuntimeException e) {
            // The sync reports a store that fails.
            log.debug("Could not read how rows spell their ids", e);
        }
        return found;
    }
}
