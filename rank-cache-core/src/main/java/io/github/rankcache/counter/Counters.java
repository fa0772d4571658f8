package io.github.rankcache.counter;

import io.github.rankcache.RankCacheException;
import java.util.Collection;
import java.util.Map;

/**
 * The counters defined under {@code rankcache.counters} and {@code rankcache.views}. Thread-safe.
 *
 * <pre>{@code
 * counters.counter("likes").add(postId, 1);
 * Map<Long, Map<String, Long>> page = counters.counts(postIds, "post", "likes");
 * }</pre>
 */
public interface Counters {

    /**
     * Returns a counter. Does no I/O, so it can be called in a constructor, and the result kept.
     *
     * @param name the name of a counter or a view counter
     * @return its handle
     * @throws IllegalArgumentException if there is no such counter; the message lists those that exist
     */
    Counter counter(String name);

    /**
     * Returns the {@linkplain Counter#count counts} of several items in several counters. Redis is asked for all of
     * them at once.
     *
     * @param <K> the type of the ids
     * @param ids the items
     * @param counters the names of the counters
     * @return for every id, in the order given, its count by the name of each counter
     * @throws IllegalArgumentException if there is no such counter
     * @throws RankCacheException as {@link Counter#count} does
     */
    <K> Map<K, Map<String, Long>> counts(Collection<K> ids, String... counters);

    /**
     * Waits until Redis has every amount and view that this node has taken so far.
     *
     * @throws RankCacheException if Redis fails; they stay buffered and are sent later
     */
    void flush();
}
