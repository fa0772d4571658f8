package io.github.rankcache.rank.internal.write;

import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Divides time into periods in which no rebuild's query begins. A backdated write counts or not by whether it was made
 * before such a query, so only writes of one period may be merged.
 *
 * <p>A rebuild first changes the layout, and then waits for the settle time before it queries. So each time Redis
 * confirms a layout with no rebuild in it, the period is extended by that time. Otherwise a period is a millisecond.
 */
public final class MergePeriods {

    private final long settleNanos;
    private volatile @Nullable Period confirmed;

    /** A period under one version of the layout. Its number is negative, unlike those of the milliseconds. */
    private record Period(long number, String version, long endNanos) {}

    public MergePeriods(Duration settleTime) {
        this.settleNanos = settleTime.toNanos();
    }

    /** Notes that Redis still had this layout after {@code sentNanos}. */
    synchronized void confirm(LayoutSnapshot snapshot, long sentNanos) {
        Period last = confirmed;
        if (snapshot.layout().next() == null) {
            long number = last == null ? -1 : last.number() - (last.version().equals(snapshot.version()) ? 0 : 1);
            confirmed = new Period(number, snapshot.version(), sentNanos + settleNanos);
        }
    }

    /** Returns the number of the present period, which is never 0. */
    long current(long now) {
        Period known = confirmed;
        return known != null && now - known.endNanos() < 0 ? known.number() : millisecond(now);
    }

    /** Returns the period of a moment in the past. */
    static long millisecond(long nanoTime) {
        return (nanoTime >>> 20) + 1;
    }
}
