package io.github.rankcache.view.internal;

import io.github.rankcache.internal.sql.KeyType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a counter's totals live. */
interface Store {
    /** The most ids to {@link #load} at once. */
    int LOAD_SIZE = 100;

    /**
     * The totals of the ids that exist.
     *
     * @param rows the ledger as it stood at the same instant, by shard, if the store can tell
     */
    record Stored(Map<String, Long> totals, Map<Integer, Ledger.Row> rows) {}

    /** Checks the schema, unless that has been done. */
    void prepare();

    /** Returns how ids are spelled, without I/O. It is text until the store is prepared. */
    KeyType keyType();

    @Nullable
    Ledger ledger();

    /** Tells whether {@link #load} reads the ledger too, and leaves out only ids that can have no views. */
    boolean isTable();

    Stored load(List<String> ids);

    /** Adds a claim's views and returns the ids with no row; or returns nothing, if it is not the claim's turn. */
    Optional<Set<String>> add(Claim claim);

    /** Returns those ids that are known to have no row. */
    Set<String> withoutRow(Collection<String> ids);
}
