package io.github.rankcache.internal.write;

import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Where a {@link BatchWriter}'s entries go. Its methods may run on the driver's I/O thread, and must not block.
 *
 * @param <E> an entry; equal ones are merged
 */
public interface Sink<E> {
    /** Notes that an entry was not merged, and now waits. Called under a lock. */
    default void accepted(E entry) {}

    /** Notes that nothing more may be merged into an entry. */
    default void leaving(E entry) {}

    /**
     * Returns a number that is the same for equal entries. Those that share it, or its last six bits, are sent side by
     * side if they leave together.
     */
    default int group(E entry) {
        return (entry.hashCode() * 0x9E3779B9) >>> 26;
    }

    /** Adds a later entry to an equal one that has not left yet. Called under a lock. */
    void merge(E earlier, E later);

    /**
     * Returns a test that is offered the entries of one batch in turn, and says whether there is room for more after
     * each.
     */
    Predicate<E> newBatchLimit();

    /** Applies a batch once, by {@code replay-guard.lua}. After a failure the very same batch comes again. */
    CompletableFuture<?> send(Batch<E> batch);
}
