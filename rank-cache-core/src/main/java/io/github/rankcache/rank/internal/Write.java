package io.github.rankcache.rank.internal;

import org.jspecify.annotations.Nullable;

/** A call that waits in a board's buffer. */
sealed interface Write {
    /** Takes an id, or everything if it is null, out of a scope. Never merged. */
    record Erase(String scope, @Nullable String id, long madeAtNanos) implements Write {}

    /**
     * The points that one id earned within one second. The second is kept, and when the call was made, because a
     * rebuild must be able to tell which buffered points its query has seen. All three scores are kept, as the stored
     * layout decides which one counts.
     */
    final class Points implements Write {
        final String scope;
        final String id;
        final long second;
        final boolean fromViews;
        long madeAtNanos;
        private int moment;
        private double sum;
        private double highest;
        private double lowest;
        private boolean open = true;

        Points(String scope, String id, long second, double points, boolean fromViews) {
            this.scope = scope;
            this.id = id;
            this.second = Math.max(second, 0);
            this.fromViews = fromViews;
            this.sum = Score.round(points);
            this.highest = sum;
            this.lowest = sum;
        }

        static double checked(double points) {
            if (Double.isNaN(points) || Math.abs(points) > 0x1p53) {
                throw new IllegalArgumentException("The points are " + points + ". Use a number from -2^53 to 2^53.");
            }
            return points;
        }

        /**
         * Lets it merge only with points of the same millisecond, since a rebuild's query may come between two calls.
         */
        Points keptApart() {
            moment = (int) (System.nanoTime() >> 20);
            return this;
        }

        /** Merges points that nothing has been merged into. */
        synchronized void absorb(Points later) {
            later.open = false;
            include(later.sum);
        }

        /** Merges more points of this id, unless they belong elsewhere or come too late. */
        synchronized boolean tryAdd(String toScope, long atSecond, double points) {
            if (!open || second != atSecond || !scope.equals(toScope)) {
                return false;
            }
            include(Score.round(points));
            return true;
        }

        private void include(double points) {
            sum = Score.round(sum + points);
            highest = Math.max(highest, points);
            lowest = Math.min(lowest, points);
        }

        synchronized boolean isOpen() {
            return open;
        }

        synchronized void close() {
            open = false;
        }

        double stored(Score score) {
            return score.flip(
                    switch (score) {
                        case SUM -> sum;
                        case HIGHEST -> highest;
                        case LOWEST -> lowest;
                    });
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Points that
                    && second == that.second
                    && moment == that.moment
                    && fromViews == that.fromViews
                    && id.equals(that.id)
                    && scope.equals(that.scope);
        }

        @Override
        public int hashCode() {
            return (id.hashCode() * 8191 + scope.hashCode()) * 127 + (int) second + 65_599 * moment;
        }
    }
}
