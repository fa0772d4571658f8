package io.github.rankcache.view;

import java.time.LocalDate;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One view counter. A view is merged in memory, sent to Redis within {@code rankcache.flush-interval}, and from there
 * added to the store exactly once. Thread-safe.
 *
 * <p>An id is a {@link CharSequence} of 1 to 512 characters, a whole number, a {@link java.util.UUID} or an enum, and
 * {@code 42} is the same as {@code "42"}. Anything else throws {@link IllegalArgumentException}.
 */
public interface Views {
    /**
     * Counts one view, whatever becomes of a surrounding transaction. Waits only while the node's buffer is full, for
     * at most {@code rankcache.timeout}, and then drops the view rather than throw.
     *
     * @param id the item that was viewed
     */
    void record(Object id);

    /**
     * Counts one view as {@link #record(Object)} does, unless a view of this item by this visitor was counted, on any
     * node, within the counter's {@code once-per}.
     *
     * @param id the item that was viewed
     * @param visitor any text that tells visitors apart, of which only a hash leaves the process; with null or an empty
     *     one, the view always counts
     */
    void record(Object id, @Nullable String visitor);

    /**
     * Returns the stored total plus the views not yet synced, including all that this node has recorded. It does not go
     * down unless the stored total is lowered or Redis fails. While Redis is away it is the stored total alone.
     *
     * @param id the item
     * @return its views; 0 if the counter's table has no row for it
     * @throws RankCacheException if the store is needed and fails, or if Redis fails and there is no store
     */
    long count(Object id);

    /**
     * Returns the {@linkplain #count count} of several items, in far fewer round trips than a call for each.
     *
     * @param <K> the type of the ids
     * @param ids the items
     * @return a count for every id, in the order given
     * @throws RankCacheException if the store is needed and fails, or if Redis fails and there is no store
     */
    <K> Map<K, Long> counts(Collection<K> ids);

    /**
     * Estimates how many different visitors an item has ever had, with a standard error of 0.81%.
     *
     * @param id the item
     * @return the estimate
     * @throws IllegalArgumentException if the counter does not have {@code unique-visitors} set
     * @throws RankCacheException if Redis fails
     */
    long uniqueVisitors(Object id);

    /**
     * Returns an item's views on each day, as the counter's {@code daily-table} has them. Views that have not been
     * synced yet are not included. Days are those of {@code rankcache.zone}.
     *
     * @param id the item
     * @param first the first day
     * @param last the last day, which is included
     * @return every day from {@code first} to {@code last}, with 0 for a day without views
     * @throws IllegalArgumentException if the counter has no {@code daily-table}, if {@code first} is after
     *     {@code last}, or if they are more than ten years apart
     * @throws RankCacheException if the database fails
     */
    SortedMap<LocalDate, Long> daily(Object id, LocalDate first, LocalDate last);

    /**
     * Flushes, then adds the views that Redis holds to the store, outside any transaction of the caller's. This also
     * happens by itself, every {@code sync-interval} and at shutdown. The views of a row that another transaction has
     * locked are left for a later sync.
     *
     * @return the views that this call wrote; 0 for a counter that has no store
     * @throws RankCacheException if Redis or the store fails, or a row refuses its update; those views are kept for the
     *     next sync
     */
    long sync();
}
