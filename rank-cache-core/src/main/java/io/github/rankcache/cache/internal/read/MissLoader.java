package io.github.rankcache.cache.internal.read;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.cache.internal.source.SourceHealth;
import io.github.rankcache.cache.internal.source.SourceReader;
import io.github.rankcache.cache.internal.write.BackgroundLoader;
import io.github.rankcache.cache.internal.write.KeyLeases;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.job.LeaseWait;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.transaction.OpenSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Answers for the keys that Redis lacks. Each is loaded by one caller, among all nodes, while the others wait.
 *
 * <p>A caller who gives a {@code limit} waits no longer than that, and not at all once the source is known to be down.
 * The values that were found until then are in {@code found}.
 */
public final class MissLoader {
    private static final Log log = LogFactory.getLog(MissLoader.class);

    private final SourceReader source;
    private final SourceHealth health;
    private final ValueReader reader;
    private final KeyLeases leases;
    private final BackgroundLoader loader;
    private final Duration leaseTime;

    public MissLoader(
            SourceReader source,
            SourceHealth health,
            ValueReader reader,
            KeyLeases leases,
            BackgroundLoader loader,
            Duration leaseTime) {
        this.source = source;
        this.health = health;
        this.reader = reader;
        this.leases = leases;
        this.loader = loader;
        this.leaseTime = leaseTime;
    }

    /**
     * Adds the values of those keys that have one. Callers who wait ask Redis, even if the load runs on this node: only
     * Redis knows whether its lease was revoked, which would make its answer stale.
     */
    void load(List<ResolvedKey> missed, Map<ResolvedKey, StoredValue> found, @Nullable Deadline limit) {
        if (!(limit == null ? source.loadsKeys() : source.mayLoadKeys())) {
            return;
        }
        List<ResolvedKey> open = new ArrayList<>(missed);
        if (mustReadHere(limit) || mustNotWait(limit)) {
            ask(leases::peek, open, found);
            if (!open.isEmpty() && mustReadHere(limit)) {
                HostTransaction.whenEnded(() -> loader.defer(open));
            }
        } else {
            Duration patience = limit == null ? leaseTime : Duration.ofNanos(limit.remainingNanos());
            LeaseWait.until(() -> loadFreeKeys(open, found, limit), patience, StopToken.NEVER);
        }
        if (!open.isEmpty()) {
            loadWithoutRedis(open, found, limit);
        }
    }

    /** Adds the values of those keys that have one, and stores nothing. */
    void loadWithoutRedis(List<ResolvedKey> keys, Map<ResolvedKey, StoredValue> found, @Nullable Deadline limit) {
        if (mustNotWait(limit)) {
            loader.defer(keys);
            throw new SourceUnavailableException("The source is known to be down");
        }
        found.putAll(mustReadHere(limit) ? source.readHere(keys) : loader.read(keys, limit));
    }

    /** Returns the values of keys as this thread's transaction has changed them, and stores nothing. */
    Map<ResolvedKey, StoredValue> loadOwn(List<ResolvedKey> keys) {
        OpenSession.flush();
        return source.readHere(keys);
    }

    /** A transaction has its connection already, and must see the rows that it has inserted. */
    private boolean mustReadHere(@Nullable Deadline limit) {
        return limit == null ? source.mayReadStale() : HostTransaction.isActive();
    }

    private boolean mustNotWait(@Nullable Deadline limit) {
        return limit != null && health.downBecause().isPresent();
    }

    /** Loads the keys that nobody else is loading, and returns true if there is nothing more to wait for. */
    private boolean loadFreeKeys(
            List<ResolvedKey> open, Map<ResolvedKey, StoredValue> found, @Nullable Deadline limit) {
        KeyLeases.Claims claims = ask(leases::claim, open, found);
        if (claims != null && !claims.granted().isEmpty()) {
            found.putAll(loader.load(claims.granted(), limit));
        }
        return claims == null || open.isEmpty();
    }

    /** Reads the values that have arrived, and leaves open the keys to wait for. Returns null if Redis fails. */
    private KeyLeases.@Nullable Claims ask(
            Function<List<ResolvedKey>, KeyLeases.Claims> request,
            List<ResolvedKey> open,
            Map<ResolvedKey, StoredValue> found) {
        try {
            KeyLeases.Claims claims = request.apply(open);
            Iterator<StoredValue> values =
                    Futures.await(reader.read(claims.present())).iterator();
            open.clear();
            open.addAll(claims.busy());
            for (ResolvedKey key : claims.present()) {
                StoredValue value = values.next();
                if (value.isNone()) {
                    // It was evicted before we read it.
                    open.add(key);
                } else {
                    found.put(key, value);
                }
            }
            return claims;
        } catch (RankCacheException e) {
            log.debug("Could not ask Redis about missed keys", e);
            return null;
        }
    }
}
