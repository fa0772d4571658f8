package io.github.rankcache.internal;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One of the library's jobs, as its {@link Node} starts and stops it. Its constructor does no I/O, and it can start
 * again after a stop.
 */
public interface Feature {
    /**
     * Registers background jobs and begins the first loads. The node waits for the result within the start-up timeout.
     * An {@link InvalidSettingException}, thrown or in the result, stops start-up; any other failure is for the feature
     * to log and retry.
     */
    CompletableFuture<Void> start();

    /**
     * Begins the work that may need other features' first loads, once those have ended or the node has stopped waiting.
     */
    default void serve() {}

    /** Does the last flush or sync. Background jobs have ended, and Redis and the database are still there. */
    void stop();

    /** Returns its boards, counters, caches or queues. */
    List<Part> parts();
}
