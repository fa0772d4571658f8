package io.github.rankcache.view.internal;

/** How a shard in Redis stands to its row in {@code rankcache_sync}. */
enum Standing {
    /** The row has the last batch that Redis saw acknowledged. */
    LINKED,
    /** The row has the open claim, which awaits its acknowledgement. */
    COMMITTED,
    /** Redis has begun an epoch of which SQL has no batch yet. */
    NEW,
    /** The row was restored or deleted. */
    SQL_BEHIND,
    /** Redis went back in time. */
    REDIS_BEHIND,
    /** A sync came between the two readings, so they say nothing. */
    MOVED
}
