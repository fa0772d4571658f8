package io.github.rankcache.internal.write;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Where a {@link BatchWriter}'s entries go. Its methods may run on the driver's I/O thread, and must not block.
 *
 * @param <E> an entry; equal ones are merged
 */
public interface Sink<E> {
    /** Estimates the heap that a text takes, for {@link #bytes}. */
    static int bytesOf(String text) {
        return text.isEmpty() ? 0 : 40 + 2 * text.length();
    }

    /** Estimates the heap that an entry holds on to. Only {@link #merge} may change the result. */
    int bytes(E entry);

    default Priority priority(E entry) {
        return Priority.WRITE;
    }

    /** Adds a later entry to an equal one that still waits. By default the earlier one stands for both. */
    default void merge(E earlier, E later) {}

    /** Puts entries that were merged at the same time into the order in which they are sent. */
    default void sort(List<E> entries) {}

    /**
     * Returns a test that is offered the entries of one batch in turn, and says whether there is room for more after
     * each.
     */
    Predicate<E> newBatchLimit();

    /** Tells whether {@code next} may come right after {@code previous} in one batch. */
    default boolean canFollow(E previous, E next) {
        return true;
    }

    /**
     * Applies a batch once, by {@code replay-guard.lua}. After a failure the same batch comes again, unless no retry
     * can help.
     */
    CompletableFuture<?> send(Batch<E> batch);
}
