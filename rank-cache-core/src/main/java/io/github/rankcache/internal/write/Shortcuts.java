package io.github.rankcache.internal.write;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Leads from an id, as the caller passed it, to the entry that was last buffered for it. A repeated write then needs no
 * text, no new entry and no shared lock. Ids that fall in one slot push each other out, and take the long way.
 *
 * @param <E> an entry, which must refuse a write once it has {@linkplain Sink#leaving left}
 */
public final class Shortcuts<E> {
    private static final int SLOTS = 1 << 15;

    private final AtomicReferenceArray<@Nullable Slot<E>> slots = new AtomicReferenceArray<>(SLOTS);

    private record Slot<E>(Object id, E entry) {}

    public @Nullable E find(@Nullable Object id) {
        Slot<E> slot = id == null ? null : slots.get(index(id));
        return slot != null && slot.id().equals(id) ? slot.entry() : null;
    }

    /** Remembers an entry that is in the buffer, under a valid id. */
    public void remember(Object id, E entry) {
        boolean canChange = id instanceof CharSequence && !(id instanceof String);
        if (!canChange) {
            slots.setRelease(index(id), new Slot<>(id, entry));
        }
    }

    private static int index(Object id) {
        int hash = id.hashCode();
        return (hash ^ (hash >>> 16)) & (SLOTS - 1);
    }
}
