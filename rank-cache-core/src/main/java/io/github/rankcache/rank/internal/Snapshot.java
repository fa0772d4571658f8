package io.github.rankcache.rank.internal;

/**
 * The layout as it was at one moment.
 *
 * @param newest the latest event time written to the board, in epoch seconds
 * @param redisMicros Redis's clock at that moment
 * @param nanoTime this node's, just before
 */
record Snapshot(String version, Layout layout, long newest, long redisMicros, long nanoTime) {
    /**
     * Tells whether a generation gets, or got, these points from its source, so that writing them would count them
     * twice.
     */
    boolean isInSource(Generation generation, Write.Points points) {
        if (generation.cutoff() == 0 || points.second >= generation.cutoff() || points.fromViews) {
            return false;
        }
        return generation.queriedAt() == 0 || wasQueriedAfter(generation, points.madeAtNanos);
    }

    /** Tells whether a generation's source has been asked since a call on this node. */
    boolean wasQueriedAfter(Generation generation, long madeAtNanos) {
        return redisMicros + (madeAtNanos - nanoTime) / 1000 < generation.queriedAt();
    }
}
