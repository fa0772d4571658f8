package io.github.rankcache.counter.internal.table;

import java.util.concurrent.TimeUnit;

/** How many rows to update in one transaction, so that their locks are held only briefly even with slow triggers. */
public final class BatchSize {

    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final int SMALLEST = 5;
    private static final int LARGEST = 2000;

    private volatile int rows = 100;

    public int rows() {
        return rows;
    }

    /** Adapts to how long a batch took, leaving out the round trips, which a smaller one would need as well. */
    public void observe(int batchRows, long nanos, long roundTripNanos) {
        long work = Math.max(1, nanos - 4 * roundTripNanos);
        long fitting = batchRows * TARGET_NANOS / work;
        if (work > TARGET_NANOS) {
            // One slow batch may be a hiccup, so it takes two to shrink further than this.
            rows = (int) Math.max(SMALLEST, Math.min(rows, Math.max(rows / 4, fitting)));
        } else {
            rows = (int) Math.max(rows, Math.min(LARGEST, Math.min(rows * 2L, fitting)));
        }
    }
}
