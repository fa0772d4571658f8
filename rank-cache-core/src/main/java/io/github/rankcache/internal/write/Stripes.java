package io.github.rankcache.internal.write;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Entries that can still be merged, spread over small locked maps so that threads rarely meet. */
final class Stripes<E> {
    private final List<Stripe<E>> stripes =
            Stream.generate(Stripe<E>::new).limit(Long.SIZE).toList();
    /** A bit for each stripe that holds something, so that draining a few entries costs little. */
    private final AtomicLong occupied = new AtomicLong();

    private final Sink<E> sink;
    private final Runnable onNewEntry;
    private final Comparator<E> byGroup;

    private static final class Stripe<E> {
        Map<E, E> entries = new HashMap<>();
    }

    Stripes(Sink<E> sink, Runnable onNewEntry) {
        this.sink = sink;
        this.onNewEntry = onNewEntry;
        this.byGroup = Comparator.comparingInt(sink::group);
    }

    /** Merges the entry into an equal one, or else keeps it if {@code hasRoom} agrees. */
    boolean add(E entry, BooleanSupplier hasRoom) {
        int index = sink.group(entry) & (Long.SIZE - 1);
        Stripe<E> stripe = stripes.get(index);
        synchronized (stripe) {
            E earlier = stripe.entries.get(entry);
            if (earlier != null) {
                sink.merge(earlier, entry);
                return true;
            }
            if (!hasRoom.getAsBoolean()) {
                return false;
            }
            if (stripe.entries.isEmpty()) {
                occupied.getAndAdd(1L << index);
            }
            stripe.entries.put(entry, entry);
            sink.accepted(entry);
            onNewEntry.run();
            return true;
        }
    }

    /** Moves out every entry that was added before the call, and returns how many. One thread drains at a time. */
    int drainTo(Collection<E> target) {
        int moved = 0;
        for (long bits = occupied.get(); bits != 0; bits &= bits - 1) {
            Stripe<E> stripe = stripes.get(Long.numberOfTrailingZeros(bits));
            Map<E, E> taken;
            synchronized (stripe) {
                taken = stripe.entries;
                stripe.entries = new HashMap<>();
                occupied.getAndAdd(-Long.lowestOneBit(bits));
            }
            List<E> leaving = new ArrayList<>(taken.keySet());
            leaving.forEach(sink::leaving);
            leaving.sort(byGroup);
            target.addAll(leaving);
            moved += taken.size();
        }
        return moved;
    }
}
