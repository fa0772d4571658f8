package io.github.rankcache.cache.internal;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Picks up rows by their time stamp, on one node for all.
 *
 * <p>A row is stamped before it is committed, so stamps do not appear in order. Each poll therefore looks back to the
 * latest stamp of a minute ago, and remembers what it has met since.
 */
final class ChangePoller {
    /** A transaction that commits later than this after its stamp is left to the next reload. */
    private static final Duration LOOK_BACK = Duration.ofMinutes(1);

    /** A stamp may have whole seconds, so its row can change again for a while without showing it. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    /** Beyond this many rows, a reload is cheaper. */
    private static final int MOST_ROWS = 100_000;

    private final CacheDefinition definition;
    private final Node node;
    private final Keys keys;
    private final CacheState state;
    private final QuerySource source;
    private final Changes changes;
    private final Reloader reloader;
    private final Activity polls;
    private final Deque<Latest> history = new ArrayDeque<>();
    private Map<Version, Sighting> met = Map.of();
    private Leases.@Nullable Held lease;

    private record Latest(Instant polledAt, Instant stamp) {}

    private record Version(CacheKey key, Instant stamp) {}

    private record Sighting(long rows, Deadline settles, boolean settled) {}

    ChangePoller(
            CacheDefinition definition,
            Node node,
            Keys keys,
            CacheState state,
            QuerySource source,
            Changes changes,
            Reloader reloader) {
        this.definition = definition;
        this.node = node;
        this.keys = keys;
        this.state = state;
        this.source = source;
        this.changes = changes;
        this.reloader = reloader;
        this.polls = new Activity(node.clock());
    }

    Activity polls() {
        return polls;
    }

    void start() {
        node.jobs().every("Polling for changes to cache " + definition.name(), definition.pollInterval(), this::step);
    }

    private synchronized void step() {
        if (lease == null || !lease.isHeld()) {
            if (lease != null) {
                lease.close();
            }
            lease = node.leases().tryAcquire(keys.pollLease()).orElse(null);
            history.clear();
            met = Map.of();
        }
        if (lease != null) {
            try {
                polls.run(this::poll);
            } catch (RuntimeException e) {
                // Another node may be able to reach the database.
                lease.close();
                throw e;
            }
        }
    }

    /** Returns the number of keys that it picked up. */
    private int poll() {
        Instant now = node.clock().instant();
        Instant saved = state.read().polled();
        Instant since = saved != null
                ? saved
                : source.latestChange().map(latest -> latest.minus(LOOK_BACK)).orElse(Instant.EPOCH);
        while (!history.isEmpty()
                && !history.element().polledAt().plus(LOOK_BACK).isAfter(now)) {
            since = Collections.max(List.of(since, history.remove().stamp()));
        }
        // This poll still starts from the old stamp, so that a long interval leaves no gap.
        Optional<List<QuerySource.Stamp>> stamps = source.changedAfter(saved != null ? saved : since, MOST_ROWS);
        int count = 0;
        if (stamps.isPresent()) {
            count = pickUp(stamps.get());
            stamps.get().stream()
                    .filter(QuerySource.Stamp::past)
                    .map(QuerySource.Stamp::at)
                    .max(Comparator.naturalOrder())
                    .ifPresent(latest -> history.add(new Latest(now, latest)));
        } else {
            Instant latest = source.latestChange().orElse(since);
            if (latest.isAfter(since)) {
                reloader.startOver();
                since = latest;
            } else {
                throw new RankCacheException(
                        "More than " + MOST_ROWS + " rows are stamped in the future, by the database's clock");
            }
        }
        if (!since.equals(saved)) {
            state.savePolled(since);
        }
        return count;
    }

    private int pickUp(List<QuerySource.Stamp> stamps) {
        Map<Version, Sighting> sightings = new HashMap<>();
        Set<CacheKey> changed = new LinkedHashSet<>();
        stamps.stream()
                .collect(Collectors.groupingBy(stamp -> new Version(stamp.key(), stamp.at()), Collectors.counting()))
                .forEach((version, rows) -> {
                    Sighting last = met.get(version);
                    Deadline settles = last == null ? Deadline.after(SETTLING) : last.settles();
                    if (last == null || !last.settled() || last.rows() != rows) {
                        changed.add(version.key());
                    }
                    sightings.put(version, new Sighting(rows, settles, settles.hasPassed()));
                });
        for (List<Target> some :
                ListUtil.partition(changed.stream().map(keys::target).toList(), Cache.KEYS_AT_ONCE)) {
            node.jobs().checkRunning();
            if (definition.preload() == Preload.NONE) {
                changes.evictAll(some);
            } else {
                changes.replace(some);
            }
        }
        met = sightings;
        return changed.size();
    }
}
