package io.github.rankcache.cache.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The part of some work that one script does: keys of one slot, and no more than a millisecond or two of it. */
record Slice<T>(int slot, List<T> items) {
    private static final int MAX_WEIGHT = 250;

    /** Cuts up items of about a small row's work each. */
    static <T> List<Slice<T>> of(Keys keys, Collection<T> items, Function<T, String> dataKey) {
        return of(keys, items, dataKey, item -> 1);
    }

    static <T> List<Slice<T>> of(Keys keys, Collection<T> items, Function<T, String> dataKey, ToIntFunction<T> weight) {
        Map<Integer, List<T>> bySlot = new HashMap<>();
        for (T item : items) {
            bySlot.computeIfAbsent(keys.slot(dataKey.apply(item)), slot -> new ArrayList<>())
                    .add(item);
        }
        List<Slice<T>> slices = new ArrayList<>();
        bySlot.forEach((slot, all) -> {
            int from = 0;
            int total = 0;
            for (int i = 0; i < all.size(); i++) {
                int next = weight.applyAsInt(all.get(i));
                if (i > from && total + next > MAX_WEIGHT) {
                    slices.add(new Slice<>(slot, all.subList(from, i)));
                    from = i;
                    total = 0;
                }
                total += next;
            }
            slices.add(new Slice<>(slot, all.subList(from, all.size())));
        });
        return slices;
    }
}
