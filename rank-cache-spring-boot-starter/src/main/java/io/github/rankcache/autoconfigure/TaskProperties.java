package io.github.rankcache.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The properties under {@code rankcache.tasks}.
 *
 * @param maxAttempts Number of times that a task is tried before it is kept as dead.
 * @param backoff Wait after a task's first failure. It doubles with each further one.
 * @param maxBackoff Longest wait between two attempts.
 * @param concurrency Number of tasks of one queue that a node runs at a time.
 * @param maxDead Number of dead tasks kept for each queue.
 * @param pollInterval Longest time between two looks for due tasks.
 */
record TaskProperties(
        @Nullable Integer maxAttempts,
        @Nullable Duration backoff,
        @Nullable Duration maxBackoff,
        @Nullable Integer concurrency,
        @Nullable Integer maxDead,
        @Nullable Duration pollInterval) {}
