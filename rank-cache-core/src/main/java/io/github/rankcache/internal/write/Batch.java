package io.github.rankcache.internal.write;

import java.util.List;

/**
 * Entries that are applied together and once.
 *
 * @param writer unique to one writer in one process
 * @param sequence greater than that of the writer's earlier batches
 */
public record Batch<E>(String writer, long sequence, List<E> entries) {}
