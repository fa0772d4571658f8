package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyncTests {
    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    private Site site;
    private Running node;

    private void start(TestDatabase kind) {
        site = new Site(kind);
        site.post(1, 100L);
        node = site.start(site.inTable());
    }

    @AfterEach
    void close() {
        site.close();
    }

    private long uncachedCount(long id) {
        site.expireTotals();
        return node.views().count(id);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void failedSyncLosesNothingAndHoldsUpNoOtherShard(TestDatabase kind) {
        start(kind);
        site.post(2, 0L);
        site.sql("alter table post add constraint small check (view_count <= 100)");
        record(node, 1, 5);
        record(node, 2, 1);

        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);

        assertThat(site.stored(2)).isEqualTo(1);
        assertThat(uncachedCount(1)).isEqualTo(105);
        assertThat(node.figure("views.unsynced")).isEqualTo(5);
        assertThat(node.part().behind()).isPresent();
        record(node, 1, 2);
        site.sql("alter table post drop constraint small");
        assertThat(node.views().sync()).isEqualTo(7);
        assertThat(site.stored(1)).isEqualTo(107);
        assertThat(uncachedCount(1)).isEqualTo(107);
        assertThat(node.part().behind()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void idsWithNoRowAreDroppedAndCounted(TestDatabase kind) {
        start(kind);
        site.post(0, 0L);
        List.of(1, 999, "abc", "1 or 1=1", "9".repeat(60), "9".repeat(500)).forEach(node.views()::record);

        assertThat(node.views().sync()).isEqualTo(1);

        assertThat(site.number("select sum(view_count) from post")).isEqualTo(101);
        assertThat(node.figure("no-row")).isEqualTo(5);
        assertThat(node.part().describe()).containsEntry("size", 0L);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void emptiedBookkeepingKeepsNewViewsAndRepeatsNoBatch(TestDatabase kind) {
        start(kind);
        record(node, 1, 5);
        new StalledSync(site, node, "1").commit();
        record(node, 1, 2);
        site.sql("delete from rankcache_sync");

        node.views().sync();

        assertThat(site.stored(1)).isEqualTo(107);
    }

    @Test
    void shardWithMoreIdsThanFitInMemoryAtOnceIsSyncedWhole() {
        start(TestDatabase.H2);
        Shard shard = site.keys().shardOf("1");
        Map<String, String> madeUp =
                IntStream.range(0, 9000).boxed().collect(toMap(i -> "x".repeat(500) + i, i -> "1"));
        site.redis.template().opsForHash().putAll(shard.pending(), madeUp);
        record(node, 1, 5);
        assertThat(new Shards(node.node().redis())
                        .pendingIds(shard, Shards.SCAN_START)
                        .ids())
                .hasSizeLessThan(9000);

        assertThat(node.views().sync()).isEqualTo(5);

        assertThat(node.figure("no-row")).isEqualTo(9000);
        assertThat(site.redis.template().hasKey(shard.pending())).isFalse();
    }

    @Test
    void backlogThatNeverEmptiesIsOnlyAsOldAsItsLastSync() {
        start(TestDatabase.H2);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        Running busy = site.start(site.inTable().dataSource(watched));
        site.putPending(1, 5, null);
        site.redis.template().opsForHash().put(site.keys().shardOf("1").state(), "since", "1");
        watched.watcher = (method, sql) -> {
            if (sql.startsWith("update rankcache_sync set epoch")) {
                site.putPending(1, 2, null);
            }
        };

        assertThat(busy.views().sync()).isEqualTo(5);

        assertThat(busy.figure("views.unsynced")).isEqualTo(2);
        assertThat(busy.figure("views.unsynced.age")).isLessThan(3600);
    }

    @Test
    void restoredDatabaseGetsTheViewsThatCameSince() {
        start(TestDatabase.H2);
        record(node, 1, 1);
        node.views().sync();
        site.sql("create table backup as select * from rankcache_sync");
        record(node, 1, 5);
        node.views().sync();
        site.sql("update post set view_count = 101");
        site.sql("delete from rankcache_sync");
        site.sql("insert into rankcache_sync select * from backup");

        record(node, 1, 2);

        assertThat(uncachedCount(1)).isEqualTo(103);
        assertThat(node.views().sync()).isEqualTo(2);
        assertThat(site.stored(1)).isEqualTo(103);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void countInATransactionWithAnOldSnapshotIsCurrent(TestDatabase kind) {
        start(kind);
        var snapshot = site.database.transactions();
        snapshot.setIsolationLevelName(
                kind == TestDatabase.H2 ? "ISOLATION_SERIALIZABLE" : "ISOLATION_REPEATABLE_READ");

        snapshot.executeWithoutResult(status -> {
            site.stored(1);
            record(node, 1, 5);
            node.views().sync();

            assertThat(site.stored(1)).isEqualTo(100);
            assertThat(node.views().count(1)).isEqualTo(105);
        });
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void uncachedCountIsExactWhileTwoNodesSync(TestDatabase kind) throws Exception {
        start(kind);
        List<Running> nodes = List.of(node, site.start(site.inTable()));
        String total = site.keys().shardOf("1").total("1");
        AtomicBoolean done = new AtomicBoolean();

        Site.inParallel(3, thread -> {
            if (thread < 2) {
                while (!done.get()) {
                    nodes.get(thread).views().sync();
                }
                return;
            }
            try {
                for (int views = 1; views <= 60; views++) {
                    node.views().record(1);
                    site.redis.template().delete(total);
                    assertThat(node.views().count(1)).isEqualTo(100 + views);
                }
            } finally {
                done.set(true);
            }
        });
    }

    @Tag("full")
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void connectionCutAtTheCommitAddsOnce(boolean afterIt) {
        site = new Site(TestDatabase.POSTGRESQL);
        site.post(1, 100L);
        try (FaultyProxy proxy = FaultyProxy.to(TestDatabase.POSTGRESQL.port());
                Database proxied = site.database.through(proxy)) {
            proxied.dataSource().addDataSourceProperty("prepareThreshold", "0");
            node = site.start(site.inTable().dataSource(proxied.dataSource()));
            record(node, 1, 5);
            if (afterIt) {
                proxy.dropReplyTo("COMMIT");
            } else {
                proxy.cutBefore("COMMIT");
            }

            assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);

            assertThat(site.stored(1)).isEqualTo(afterIt ? 105 : 100);
            assertThat(uncachedCount(1)).isEqualTo(105);
            node.node().stop();
            assertThat(site.stored(1)).isEqualTo(105);
        }
    }
}
