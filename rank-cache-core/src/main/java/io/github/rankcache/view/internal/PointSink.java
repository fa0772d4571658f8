package io.github.rankcache.view.internal;

import java.time.Instant;

/** Where the points of counted views go. */
@FunctionalInterface
public interface PointSink {
    /** Buffers points for a board, or returns false if there is no room. Never blocks. */
    boolean offer(String board, String id, double points, Instant at);
}
