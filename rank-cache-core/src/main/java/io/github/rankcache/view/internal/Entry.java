package io.github.rankcache.view.internal;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** What a counter's writer buffers: views, and the questions that ride with them. */
sealed interface Entry {
    String id();

    /** Views of one id, merged. */
    sealed interface Write extends Entry {
        /** Returns the visitor's hash, or an empty text. */
        String visitor();

        void absorb(Write later);
    }

    /** Views that all count. Those of one minute merge, since no board has a shorter bucket. */
    final class Tally implements Write {
        private static final long MINUTE = 60_000;
        private static final AtomicLongFieldUpdater<Tally> COUNTED =
                AtomicLongFieldUpdater.newUpdater(Tally.class, "counted");

        private final String id;
        private final String visitor;
        /** In milliseconds; 0 if no board needs it. */
        final long at;

        /** Set when it is closed. */
        long views;

        /** Negative once it is closed. */
        private volatile long counted = 1;

        Tally(String id, String visitor, long at) {
            this.id = id;
            this.visitor = visitor;
            this.at = at;
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public String visitor() {
            return visitor;
        }

        @Override
        public void absorb(Write later) {
            ((Tally) later).counted = Long.MIN_VALUE;
            COUNTED.incrementAndGet(this);
        }

        /** Counts one more view, unless it belongs to another minute or comes too late. */
        boolean tryAdd(long time) {
            return time / MINUTE == at / MINUTE && COUNTED.getAndIncrement(this) > 0;
        }

        boolean isOpen() {
            return counted > 0;
        }

        void close() {
            views = COUNTED.getAndSet(this, Long.MIN_VALUE);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Tally that
                    && id.equals(that.id)
                    && at / MINUTE == that.at / MINUTE
                    && visitor.equals(that.visitor);
        }

        @Override
        public int hashCode() {
            return id.hashCode() + 31 * visitor.hashCode() + 961 * (int) (at / MINUTE);
        }
    }

    /** One visitor's views under {@code once-per}. Only Redis knows which of them count, so each keeps its time. */
    final class Visits implements Write {
        /** Past this many, only times a whole period apart are kept, so reloading cannot fill memory in an outage. */
        private static final int EXACT_TIMES = 1024;

        private final String id;
        private final String visitor;
        private final long period;
        private long[] times;
        private int size = 1;

        Visits(String id, String visitor, long at, long period) {
            this.id = id;
            this.visitor = visitor;
            this.period = period;
            this.times = new long[] {at};
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public String visitor() {
            return visitor;
        }

        int size() {
            return size;
        }

        long time(int index) {
            return times[index];
        }

        @Override
        public void absorb(Write later) {
            long at = ((Visits) later).time(0);
            if (at - times[size - 1] >= (size < EXACT_TIMES ? 1 : period)) {
                if (size == times.length) {
                    times = Arrays.copyOf(times, size * 2);
                }
                times[size++] = at;
            }
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Visits that && id.equals(that.id) && visitor.equals(that.visitor);
        }

        @Override
        public int hashCode() {
            return id.hashCode() + 31 * visitor.hashCode();
        }
    }

    /** A read, answered before its batch is acknowledged. */
    final class Question implements Entry {
        enum Kind {
            TOTAL,
            PENDING,
            VISITORS
        }

        final Kind kind;
        private final String id;

        /** False for a total that is not cached. */
        volatile boolean answered;

        volatile long answer;

        Question(Kind kind, String id) {
            this.kind = kind;
            this.id = id;
        }

        @Override
        public String id() {
            return id;
        }
    }
}
