package io.github.rankcache.counter.internal.layout;

/** The result of comparing a shard in Redis with its row in {@code rankcache_sync}. */
public enum LedgerMatch {
    /** The row has the last batch that Redis saw acknowledged. */
    LINKED,
    /** The row has the open claim, whole or with a skip list, which awaits its acknowledgement. */
    COMMITTED,
    /** Redis has begun an epoch of which SQL has no batch yet. */
    NEW,
    /** The row was restored or deleted. */
    SQL_BEHIND,
    /** Redis went back in time. */
    REDIS_BEHIND,
    /** A sync ran between reading the row and reading the shard, so both must be read again. */
    MOVED
}
