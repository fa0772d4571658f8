package io.github.rankcache.counter.internal.layout;

/** A shard's row in {@code rankcache_sync}, which describes the last batch that SQL has. */
public record LedgerRow(long epoch, long seq, long token, long claimTime) {

    /** Stands for a row that is not there. No shard has its token. */
    public static final LedgerRow MISSING = new LedgerRow(0, 0, -1, 0);
}
