package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.view.ViewStore;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewStoreTests {
    private final Site site = new Site();
    private final AtomicBoolean failAfterWriting = new AtomicBoolean();

    @AfterEach
    void close() {
        site.close();
    }

    /** Keeps totals outside any transaction, and so has to remember batches. */
    private final class MemoryStore implements ViewStore {
        final Map<String, Long> totals = new ConcurrentHashMap<>(Map.of("1", 100L));
        final Map<String, Map<String, Long>> batches = new ConcurrentHashMap<>();

        @Override
        public Map<String, Long> load(Collection<String> ids) {
            return Map.copyOf(totals);
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> views) {
            if (batches.putIfAbsent(batchId, views) == null) {
                views.forEach((id, more) -> totals.computeIfPresent(id, (same, total) -> total + more));
            }
            assertThat(views).isEqualTo(batches.get(batchId));
            failIfAsked();
            Set<String> withoutRow = new HashSet<>(views.keySet());
            withoutRow.removeAll(totals.keySet());
            return withoutRow;
        }
    }

    /** Relies on the transaction alone. */
    private final class JdbcStore implements ViewStore {
        @Override
        public Map<String, Long> load(Collection<String> ids) {
            return Map.of("1", site.stored(1));
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> views) {
            site.database.jdbc().update("update post set view_count = view_count + ?", views.get("1"));
            failIfAsked();
            return Set.of();
        }
    }

    private void failIfAsked() {
        if (failAfterWriting.getAndSet(false)) {
            throw new IllegalStateException("connection lost");
        }
    }

    private void failOnceThenSync(Running node) {
        record(node, 1, 5);
        failAfterWriting.set(true);
        assertThatExceptionOfType(RankCacheException.class)
                .isThrownBy(node.views()::sync)
                .withMessageContaining("connection lost");
        record(node, 1, 2);
        assertThat(node.views().count(1)).isEqualTo(107);

        node.views().sync();

        site.expireTotals();
        assertThat(node.views().count(1)).isEqualTo(107);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void retryBringsTheSameBatchAndCountIncludesItOnce(boolean withDataSource) {
        MemoryStore store = new MemoryStore();

        failOnceThenSync(
                site.start(Site.counter().store(store).dataSource(withDataSource ? site.database.dataSource() : null)));

        assertThat(store.totals).containsExactly(entry("1", 107L));
        assertThat(store.batches).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void storeInTheSameDatabaseSharesTheBookkeepingTransaction(boolean hostHasTransactions) {
        site.post(1, 100L);
        if (hostHasTransactions) {
            site.hostTransactions = site.database.transactions();
        }

        failOnceThenSync(site.start(Site.counter().store(new JdbcStore()).dataSource(site.database.dataSource())));

        assertThat(site.stored(1)).isEqualTo(107);
    }

    @Test
    void idsThatTheStoreRefusesAreDroppedAndGiveNoPoints() {
        Running node = site.start(Site.counter().store(new MemoryStore()).board("hot", 1));
        record(node, 1, 1);
        record(node, "made-up", 2);

        assertThat(node.views().sync()).isEqualTo(1);

        assertThat(node.figure("no-row")).isEqualTo(2);
        assertThat(site.pointsById()).containsExactly(entry("1", 1.0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void storeGetsAmountsOfEitherSignButNoZero(boolean withDataSource) {
        MemoryStore store = new MemoryStore();
        store.totals.putAll(Map.of("12", 1L, "23", 1L));
        Running node =
                site.start(Site.counter().store(store).dataSource(withDataSource ? site.database.dataSource() : null));
        site.putPending(1, 4, null);
        site.putPending(12, -4, null);
        site.putPending(23, 0, null);
        failAfterWriting.set(true);

        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);
        assertThat(node.views().counts(List.of(1, 12, 23)).values()).containsExactly(104L, -3L, 1L);
        node.views().sync();

        assertThat(store.batches.values()).containsExactly(Map.of("1", 4L, "12", -4L));
        assertThat(store.totals).isEqualTo(Map.of("1", 104L, "12", -3L, "23", 1L));
    }

    @Test
    void nodesWithoutADatabaseTakeTurns() throws Exception {
        MemoryStore store = new MemoryStore();
        List<Running> nodes = List.of(
                site.start(Site.counter().store(store)),
                site.start(Site.counter().store(store)));
        AtomicLong written = new AtomicLong();

        Site.inParallel(2, thread -> {
            for (int i = 0; i < 20; i++) {
                record(nodes.get(thread), 1, 1);
                written.addAndGet(nodes.get(thread).views().sync());
            }
        });

        assertThat(written).hasValue(40);
        assertThat(store.totals).containsEntry("1", 140L);
    }
}
