package io.github.rankcache.view.internal.write;

import io.github.rankcache.internal.write.Priority;
import io.github.rankcache.internal.write.Sink;
import java.util.Comparator;
import java.util.List;

/** How the write buffer weighs, merges and orders a counter's entries, wherever they go next. */
interface CounterSink extends Sink<BufferedViews> {
    /** A visitor's views must be judged in the order of their times. */
    Comparator<BufferedViews> BY_TIME = Comparator.<BufferedViews>comparingInt(views -> views.day)
            .thenComparingInt(views -> views.minute)
            .thenComparingLong(views -> views.needsMark ? views.period : Long.MIN_VALUE);

    @Override
    default int bytes(BufferedViews views) {
        return views.bytes();
    }

    @Override
    default Priority priority(BufferedViews views) {
        return Priority.VIEW;
    }

    @Override
    default void merge(BufferedViews earlier, BufferedViews later) {
        earlier.absorb(later);
    }

    @Override
    default void sort(List<BufferedViews> entries) {
        entries.sort(BY_TIME);
    }
}
