package io.github.rankcache.rank.internal.layout;

/**
 * The layout as it was at one moment.
 *
 * @param newest the latest event time written to the board, in epoch seconds
 * @param redisMicros Redis's clock at that moment
 * @param nanoTime this node's {@link System#nanoTime}, just before
 */
public record LayoutSnapshot(String version, Layout layout, long newest, long redisMicros, long nanoTime) {
    /** Tells whether a generation's source includes an event, so that writing it too would count it twice. */
    public boolean isInSource(Generation generation, long second, long madeAtNanos) {
        return second < generation.cutoff()
                && (generation.queriedAt() == 0 || wasQueriedAfter(generation, madeAtNanos));
    }

    /** The same for points from views. Their history has no times of day, so the cutoff plays no part. */
    public boolean isInViewHistory(Generation generation, String counter, long madeAtNanos) {
        Long queriedAt = generation.viewsQueriedAt().get(counter);
        return queriedAt == null
                ? generation.rules().viewHistory() && generation.equals(layout.next())
                : micros(madeAtNanos) < queriedAt;
    }

    /** Tells whether a generation's source was queried after a call that was made on this node. */
    public boolean wasQueriedAfter(Generation generation, long madeAtNanos) {
        return micros(madeAtNanos) < generation.queriedAt();
    }

    private long micros(long madeAtNanos) {
        return redisMicros + (madeAtNanos - nanoTime) / 1000;
    }
}
