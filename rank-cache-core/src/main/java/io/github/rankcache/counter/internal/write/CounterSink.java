package io.github.rankcache.counter.internal.write;

import io.github.rankcache.internal.write.Priority;
import io.github.rankcache.internal.write.Sink;
import java.util.Comparator;
import java.util.List;

/** How the write buffer weighs, merges and orders a counter's entries, wherever they go next. */
interface CounterSink extends Sink<BufferedAmount> {
    /** A visitor's views must be judged in the order of their times. */
    Comparator<BufferedAmount> BY_TIME = Comparator.<BufferedAmount>comparingInt(views -> views.day)
            .thenComparingInt(views -> views.minute)
            .thenComparingLong(views -> views.needsMark ? views.period : Long.MIN_VALUE);

    @Override
    default int bytes(BufferedAmount views) {
        return views.bytes();
    }

    @Override
    default Priority priority(BufferedAmount views) {
        return views.priority();
    }

    @Override
    default void merge(BufferedAmount earlier, BufferedAmount later) {
        earlier.absorb(later);
    }

    @Override
    default void sort(List<BufferedAmount> entries) {
        entries.sort(BY_TIME);
    }
}
