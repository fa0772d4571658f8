package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Nodes that die, or stall and wake again, at each step of a batch. Posts 1 and 12 share a shard. */
class StalledNodeTests {

    private static final String ALL = "io.github.rankcache.testing.TestDatabase#all";

    private Site site;
    private Running node;

    private void start(TestDatabase kind) {
        site = new Site(kind);
        site.posts(40);
        node = site.start(site.inTable());
    }

    @AfterEach
    void close() {
        site.close();
    }

    private Collection<Long> uncachedCounts(Integer... ids) {
        site.expireTotals();
        return node.views().counts(List.of(ids)).values();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void batchCommittedByANodeThatThenDiesIsNotAddedAgain(TestDatabase kind) {
        start(kind);
        record(node, 1, 5);
        assertThat(new StalledSync(site, node, "1").commit()).isTrue();
        assertThat(uncachedCounts(1)).containsExactly(5L);

        assertThat(node.views().sync()).isZero();

        assertThat(site.stored(1)).isEqualTo(5);
        assertThat(uncachedCounts(1)).containsExactly(5L);
        assertThat(node.figure("views.unsynced")).isZero();
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void rowThatADeadNodeSkippedStillCountsAndIsAddedByTheNextSync(TestDatabase kind) throws Exception {
        start(kind);
        record(node, 1, 5);
        record(node, 12, 3);
        StalledSync dead = new StalledSync(site, node, "1");
        StalledSync late = new StalledSync(site, node, "1");
        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            assertThat(dead.commit()).isTrue();
        }
        record(node, 1, 2);

        assertThat(late.commit()).isFalse();
        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(0L, 3L);
        assertThat(uncachedCounts(1, 12)).containsExactly(7L, 3L);
        assertThat(node.views().sync()).isEqualTo(7);
        dead.acknowledge();
        assertThat(uncachedCounts(1, 12)).containsExactly(7L, 3L);
        assertThat(List.of(site.stored(1), site.stored(12))).containsExactly(7L, 3L);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void nodeThatResumesAfterBeingOvertakenChangesNothing(TestDatabase kind) {
        start(kind);
        record(node, 1, 5);
        StalledSync beforeCommit = new StalledSync(site, node, "1");
        StalledSync afterCommit = new StalledSync(site, node, "1");
        afterCommit.commit();
        node.views().sync();
        record(node, 1, 2);
        StalledSync next = new StalledSync(site, node, "1");

        assertThat(beforeCommit.commit()).isFalse();
        afterCommit.acknowledge();

        assertThat(next.commit()).isTrue();
        assertThat(site.stored(1)).isEqualTo(7);
        assertThat(uncachedCounts(1)).containsExactly(7L);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void skipListOfATransactionThatNeverCommittedGivesNothingBack(TestDatabase kind) throws Exception {
        start(kind);
        record(node, 1, 5);
        record(node, 12, 3);
        WatchedDataSource watched = new WatchedDataSource(site.database.dataSource());
        StalledSync cutOff = new StalledSync(site, node, "1", site.inTable().dataSource(watched));
        watched.watcher = (method, sql) -> {
            if (sql.startsWith("update rankcache_sync set epoch")) {
                throw new SQLException("Connection reset", "08006");
            }
        };
        try (HostLock lock = new HostLock(site, "select id from post where id = 1 for update")) {
            assertThatExceptionOfType(DataAccessException.class).isThrownBy(cutOff::commit);
        }
        assertThat(site.redis.template().hasKey(site.keys().shardOf("1").skipped()))
                .isTrue();

        try (HostLock lock = new HostLock(site, "select id from post where id = 12 for update")) {
            assertThat(node.views().sync()).isEqualTo(5);
        }
        assertThat(node.views().sync()).isEqualTo(3);
        assertThat(uncachedCounts(1, 12)).containsExactly(5L, 3L);
    }

    /** As on TiDB, where {@code skip locked} takes no lock. */
    @ParameterizedTest
    @MethodSource(ALL)
    void exactnessDoesNotRestOnTheLockInTheLedger(TestDatabase kind) {
        start(kind);
        WatchedDataSource lockless = new WatchedDataSource(site.database.dataSource());
        lockless.rewrite = sql -> sql.contains("rankcache_sync") ? sql.replace(" for update skip locked", "") : sql;
        Running overtaken = site.start(site.inTable().dataSource(lockless));
        record(overtaken, 1, 5);
        AtomicLong byOther = new AtomicLong(-1);
        lockless.watcher = (method, sql) -> {
            if (sql.matches("(?i)(update|select .* from) .post. .*(coalesce|for update).*") && byOther.get() < 0) {
                byOther.set(CompletableFuture.supplyAsync(node.views()::sync).join());
            }
        };

        assertThat(overtaken.views().sync()).isZero();

        assertThat(byOther).hasValue(5);
        assertThat(site.stored(1)).isEqualTo(5);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    void nodeWhoseTransactionWasEndedWhileItStalledTakesNothingForARestoredDatabase(TestDatabase kind) {
        start(kind);
        AtomicReference<Connection> last = new AtomicReference<>();
        WatchedDataSource watched = new WatchedDataSource(new DelegatingDataSource(site.database.dataSource()) {
            @Override
            public Connection getConnection() throws SQLException {
                last.set(super.getConnection());
                return last.get();
            }
        });
        Running stalled = site.start(site.inTable().dataSource(watched));
        record(stalled, 1, 2);
        watched.watcher = (method, sql) -> {
            if (sql.startsWith("update rankcache_sync set epoch")) {
                watched.watcher = (later, ignored) -> {};
                last.get().rollback();
                last.get().close();
                CompletableFuture.runAsync(() -> {
                            node.views().sync();
                            record(node, 1, 5);
                            new StalledSync(site, node, "1");
                        })
                        .join();
            }
        };

        assertThatExceptionOfType(RankCacheException.class).isThrownBy(stalled.views()::sync);
        assertThat(site.stored(1)).isEqualTo(2);
        assertThat(stalled.views().sync()).isEqualTo(5);
        assertThat(site.stored(1)).isEqualTo(7);
    }

    @Test
    void claimThatADriverSendsAgainNeverRepeatsItsToken() {
        start(TestDatabase.H2);
        Shard shard = site.keys().shardOf("1");
        List<String> keys = Stream.of("state", "pending", "days", "claimed", "claimed-days", "before", "skipped")
                .map(shard.prefix()::concat)
                .toList();
        Command claim = Script.load(Shards.class, "claim.lua")
                .command()
                .keys(keys)
                .arg(42)
                .arg("1");
        Set<Long> tokens = new HashSet<>();
        for (int sent = 0; sent < 3; sent++) {
            record(node, 1, 1);
            node.flush();
            tokens.add(node.node().redis().call(claim).whole(5));
            node.views().sync();
        }

        assertThat(tokens).hasSize(3);
        assertThat(site.stored(1)).isEqualTo(3);
    }

    @ParameterizedTest
    @MethodSource(ALL)
    @SuppressWarnings("try")
    void stepsInAnyOrderEqualAPlainSum(TestDatabase kind) throws Exception {
        start(kind);
        Integer[] ids = {1, 12, 23, 34};
        Long[] expected = {0L, 0L, 0L, 0L};
        Random random = new Random(kind.name().hashCode());
        List<StalledSync> claimed = new ArrayList<>();
        List<StalledSync> committed = new ArrayList<>();
        for (int step = 0; step < 120; step++) {
            int which = random.nextInt(ids.length);
            long amount = random.nextInt(-3, 4);
            site.putPending(ids[which], amount, null);
            expected[which] += amount;
            try (HostLock lock =
                    new HostLock(site, "select id from post where id = " + ids[random.nextInt(4)] + " for update")) {
                switch (random.nextInt(7)) {
                    case 0, 1 -> claimed.add(0, new StalledSync(site, node, "1"));
                    case 2, 3 ->
                        claimed.stream()
                                .skip(random.nextInt(2))
                                .limit(1)
                                .filter(StalledSync::commit)
                                .forEach(sync -> committed.add(0, sync));
                    case 4, 5 ->
                        committed.stream().skip(random.nextInt(2)).limit(1).forEach(StalledSync::acknowledge);
                    default -> node.views().sync();
                }
            }
            assertThat(uncachedCounts(ids)).as("step %d", step).containsExactly(expected);
        }
        node.views().sync();

        assertThat(committed).hasSizeGreaterThan(2);
        assertThat(Stream.of(ids).map(site::stored)).containsExactly(expected);
        assertThat(node.figure("in-doubt")).isZero();
    }
}
