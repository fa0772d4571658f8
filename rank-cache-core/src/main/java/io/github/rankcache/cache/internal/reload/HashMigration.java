package io.github.rankcache.cache.internal.reload;

import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.cache.internal.keys.CacheState;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Script;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites, once, the hashes in which release 0.2.0 kept the 2 of a {@code tinyint(1)} as {@code status = true} and
 * {@code status#number = 2}. Each key is changed in one script, so nodes may do it at the same time, and beside loads.
 */
public final class HashMigration {
    private static final Script MIGRATE = Script.load(HashMigration.class, "migrate-hashes.lua");

    private final Supplier<CompletableFuture<Void>> start;
    private volatile @Nullable CompletableFuture<Void> attempt;

    public HashMigration(CacheDefinition definition, Redis redis, CacheKeys keys, CacheState state, Jobs jobs) {
        this.start = definition.type() != CacheType.HASH || definition.query() == null
                ? () -> CompletableFuture.completedFuture(null)
                : () -> jobs.submit(() -> {
                    if (!state.hasMigratedHashes()) {
                        new Sweep(redis, keys, state.slots(), StopToken.NEVER).runOnAllKeys(MIGRATE);
                        state.saveMigratedHashes();
                    }
                    return null;
                });
    }

    /** Returns when the cache's keys may be read. It begins the work, or begins it again if Redis was away. */
    public CompletableFuture<Void> done() {
        CompletableFuture<Void> last = attempt;
        return last == null || last.isCompletedExceptionally() ? begin() : last;
    }

    private synchronized CompletableFuture<Void> begin() {
        if (attempt == null || attempt.isCompletedExceptionally()) {
            attempt = start.get();
        }
        return attempt;
    }
}
