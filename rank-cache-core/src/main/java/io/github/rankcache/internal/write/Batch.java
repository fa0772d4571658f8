package io.github.rankcache.internal.write;

import java.util.List;

/**
 * Entries that are applied together and once.
 *
 * @param writer unique to one writer in one process
 * @param sequence greater than that of the writer's earlier batches
 * @param isRetry whether an earlier attempt failed, and so may or may not have been applied
 * @param madeAtNanos {@link System#nanoTime()} before the first attempt
 */
public record Batch<E>(String writer, long sequence, List<E> entries, boolean isRetry, long madeAtNanos) {

    public Batch(String writer, long sequence, List<E> entries) {
        this(writer, sequence, entries, false, System.nanoTime());
    }

    /** Returns this batch, whose entries must all be of the type. */
    public <T extends E> Batch<T> as(Class<T> type) {
        return new Batch<>(writer, sequence, entries.stream().map(type::cast).toList(), isRetry, madeAtNanos);
    }

    Batch<E> asRetry() {
        return new Batch<>(writer, sequence, entries, true, madeAtNanos);
    }
}
