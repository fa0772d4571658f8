package io.github.rankcache.view.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.sql.KeyType;
import io.github.rankcache.view.ViewStore;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Totals behind one of the host's {@link ViewStore} beans. */
final class HostStore implements Store {
    private final Setup setup;
    private final ViewStore store;
    private final TransactionOperations hostWrites;
    private final Shards shards;
    private final @Nullable Sql sql;
    private final @Nullable Ledger ledger;
    private volatile @Nullable Boolean hostManagesLedger;

    HostStore(Setup setup, ViewStore store, @Nullable Sql sql, TransactionOperations hostWrites) {
        this.setup = setup;
        this.store = store;
        this.hostWrites = hostWrites;
        this.shards = new Shards(setup.node().redis());
        this.sql = sql;
        this.ledger = sql == null ? null : new Ledger(setup, sql);
    }

    @Override
    public void prepare() {
        if (ledger != null) {
            ledger.prepare();
        }
    }

    @Override
    public KeyType keyType() {
        return KeyType.TEXT;
    }

    @Override
    public @Nullable Ledger ledger() {
        return ledger;
    }

    @Override
    public boolean isTable() {
        return false;
    }

    @Override
    public Stored load(List<String> ids) {
        Map<String, Long> loaded = setup.node()
                .inHostRead(() -> requireNonNull(store.load(List.copyOf(ids)), "ViewStore.load returned null"));
        Map<String, Long> totals = new HashMap<>();
        for (String id : ids) {
            if (loaded.containsKey(id)) {
                Long total = loaded.get(id);
                totals.put(id, total == null ? 0 : total);
            }
        }
        return new Stored(totals, Map.of());
    }

    @Override
    public Optional<Set<String>> add(Claim claim) {
        // A reader cannot tell whether the store has the claim yet, so it counts from the totals before it.
        if (!shards.keepBefore(claim, load(List.copyOf(claim.views().keySet())).totals())) {
            return Optional.empty();
        }
        Ledger known = ledger;
        if (sql == null || known == null) {
            return Optional.of(inHostWrite(() -> handOver(claim)));
        }
        if (hostManages(sql)) {
            return inHostWrite(() -> known.advance(claim) ? Optional.of(handOver(claim)) : Optional.empty());
        }
        // The store commits first: if the ledger then fails, the batch comes again under the same id.
        return sql.inTransaction(
                () -> known.advance(claim) ? Optional.of(inHostWrite(() -> handOver(claim))) : Optional.empty());
    }

    /** Tells whether the host's transactions cover the ledger's database. */
    private boolean hostManages(Sql database) {
        Boolean known = hostManagesLedger;
        if (known == null) {
            known = inHostWrite(() -> TransactionSynchronizationManager.hasResource(
                    database.database().dataSource()));
            hostManagesLedger = known;
        }
        return known;
    }

    private <T> T inHostWrite(Supplier<T> work) {
        return requireNonNull(hostWrites.execute(status -> work.get()));
    }

    private Set<String> handOver(Claim claim) {
        // Not the token: a Redis that went back in time repeats these numbers, which lets a store refuse the views.
        String batchId =
                Names.canonical(setup.name()) + "-" + claim.shard().number() + "-" + claim.epoch() + "-" + claim.seq();
        Set<String> withoutRow = new HashSet<>(requireNonNull(
                store.add(batchId, Collections.unmodifiableMap(claim.views())), "ViewStore.add returned null"));
        withoutRow.retainAll(claim.views().keySet());
        return withoutRow;
    }

    @Override
    public Set<String> withoutRow(Collection<String> ids) {
        return Set.of();
    }
}
