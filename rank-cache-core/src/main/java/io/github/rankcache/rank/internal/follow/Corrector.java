package io.github.rankcache.rank.internal.follow;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Collects items for one kind of correction, hands them over some at a time, and counts those that needed it. */
final class Corrector<T> {

    private final int atOnce;
    private final ToLongFunction<List<T>> correction;
    private final List<T> items = new ArrayList<>();
    private long corrected;

    Corrector(int atOnce, ToLongFunction<List<T>> correction) {
        this.atOnce = atOnce;
        this.correction = correction;
    }

    void add(T item) {
        items.add(item);
        if (items.size() == atOnce) {
            finish();
        }
    }

    /** Hands over the rest, and returns the count so far. */
    long finish() {
        corrected += items.isEmpty() ? 0 : correction.applyAsLong(items);
        items.clear();
        return corrected;
    }
}
