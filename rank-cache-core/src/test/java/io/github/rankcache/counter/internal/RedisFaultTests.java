package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisFaultTests {
    private final TestRedis redis = TestRedis.start();
    private final Site site = new Site(redis, TestDatabase.H2);
    private final FaultyProxy proxy = FaultyProxy.to(redis.port());

    RedisFaultTests() {

        site.post(1, 1000L);
    }

    @AfterEach
    void close() {
        site.close();
        proxy.close();
    }

    /** For the nodes that are started from now on, and are meant to run out of time. */
    private void shortenTimeout() {
        site.settings =
                site.settings.toBuilder().timeout(Duration.ofMillis(300)).build();
    }

    private static void flush(Running node) {
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node::flush);
    }

    private static void sync(Running node) {
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node.views()::sync);
    }

    @Test
    void wipedRedisCarriesOnFromTheTable() {
        Running node = site.start(site.inTable());
        record(node, 1, 3);
        sync(node);
        redis.flushAll();

        record(node, 1, 1);

        eventually().until(() -> node.views().count(1) == 1004);
        sync(node);
        assertThat(site.stored(1)).isEqualTo(1004);
    }

    @Test
    void whileRedisIsAwayTheTableAnswersAndViewsWait() {
        shortenTimeout();
        Running node = site.start(site.inTable());
        record(node, 1, 1);
        sync(node);
        redis.stop();

        record(node, 1, 5);
        eventually()
                .ignoreExceptionsInstanceOf(SourceUnavailableException.class)
                .until(() -> node.views().count(1) == 1001);
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node::flush);

        redis.restartEmpty();
        eventually()
                .ignoreExceptionsInstanceOf(SourceUnavailableException.class)
                .until(() -> node.views().count(1) == 1006);
    }

    @Test
    void fullRedisStillCountsAndIsDrainedByTheTimedSync() {
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        flush(node);

        redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));
        record(node, 1, 1);
        assertThat(node.views().count(1)).isEqualTo(1005);
        site.start(site.inTable());
        eventually().until(() -> site.stored(1) == 1005);

        redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 0));
        eventually().until(() -> node.views().count(1) == 1006);
    }

    @Test
    void repeatedViewOfAMadeUpIdLeavesNoEstimate() {
        Running node = site.start(site.inTable().oncePer(Duration.ofMinutes(30)).uniqueVisitors(true));

        for (int visit = 0; visit < 2; visit++) {
            node.views().record(901, "someone");
            sync(node);
        }

        assertThat(redis.keys(site.settings.namespace()))
                .anyMatch(key -> key.contains(":marks:"))
                .noneMatch(key -> key.contains(":visitors:"));
    }

    @Test
    void fullBufferDropsAndCounts() {
        shortenTimeout();
        // Views may fill half of the buffer.
        site.settings = site.settings.toBuilder().maxBuffered(20).build();
        redis.stop();
        Running node = site.start(site.inTable());

        IntStream.rangeClosed(1, 15).forEach(node.views()::record);

        assertThat(node.figure("buffer-full")).isEqualTo(5);
        assertThat(node.figure("views.buffered")).isEqualTo(10);
    }

    @Test
    void olderSnapshotAddsNothingTwice() {
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        flush(node);
        redis.snapshot();
        sync(node);

        for (int restores = 1; restores <= 2; restores++) {
            redis.restartFromSnapshot();
            sync(node);
            record(node, 1, 1);
            sync(node);
            assertThat(site.stored(1)).isEqualTo(1005 + restores);
        }
        assertThat(node.figure("in-doubt")).isZero();
    }

    /** Views 100 posts, which are in all shards, and waits until Redis has the views. */
    private static void viewAll(Running node, int times) {
        IntStream.rangeClosed(101, 200).forEach(id -> record(node, id, times));
        eventually()
                .ignoreExceptionsInstanceOf(RankCacheException.class)
                .untilAsserted(() -> Futures.join(node.node().buffer().flush()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void failoverToAReplicaThatIsBehindCostsOnlyTheViewsThatNeitherItNorSqlHas(boolean syncedMeanwhile) {
        IntStream.rangeClosed(101, 200).forEach(id -> site.post(id, 0L));
        Running node = site.start(site.inTable().dailyTable("post_daily").board("hot", 1));
        viewAll(node, 1);
        sync(node);
        viewAll(node, 2);
        redis.snapshot();
        viewAll(node, 4);
        if (syncedMeanwhile) {
            sync(node);
        }
        viewAll(node, 8);
        long kept = syncedMeanwhile ? 1 + 2 + 4 + 16 : 1 + 2 + 16;

        try (LogCapture log = LogCapture.start()) {
            redis.restartFromSnapshot();
            viewAll(node, 16);
            sync(node);

            assertThat(site.number("select count(*) from post where view_count = " + kept))
                    .isEqualTo(100);
            assertThat(site.number("select sum(views) from post_daily")).isEqualTo(100 * kept);
            assertThat(site.pointsById().values()).hasSize(100).containsOnly((double) kept);
            assertThat(node.figure("in-doubt")).isEqualTo(100 * (31 - kept));
            assertThat(node.figure("views.unsynced")).isZero();
            assertThat(log.warnings())
                    .filteredOn(line -> line.startsWith("Counter post"))
                    .hasSize(1);
        }
        assertThat(redis.keys(site.settings.namespace())).noneMatch(key -> key.endsWith(":recent"));
    }

    @Test
    void lateRetryOfABatchThatSqlHasIsNotAddedAgainByAReplicaThatLacksIt() {
        site.settings =
                site.settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        Running other = site.start(site.inTable());
        shortenTimeout();
        Running cutOff = site.start(site.inTable(), redis.newConnectionFactory(proxy));
        record(cutOff, 1, 1);
        sync(cutOff);
        redis.snapshot();
        record(cutOff, 1, 5);
        redis.freeze();
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(cutOff::flush);
        proxy.refuse();
        redis.thaw();
        eventually().until(() -> other.views().count(1) == 1006);
        sync(other);
        redis.restartFromSnapshot();
        record(other, 1, 10);
        flush(other);

        proxy.heal();
        sync(cutOff);

        assertThat(site.stored(1)).isEqualTo(1016);
    }

    @Test
    void listOfRecentViewsStaysSmallWhileNothingIsSynced() {
        Running node = site.start(site.inTable());
        String id = "1" + "0".repeat(60);
        List<String> ids = IntStream.range(0, 8000)
                .mapToObj(i -> id + i)
                .filter(some -> site.keys().shardOf(some).number() == 0)
                .toList();

        for (int round = 0; round < 20; round++) {
            ids.forEach(node.views()::record);
            flush(node);
        }

        assertThat(redis.template()
                        .opsForValue()
                        .size(site.keys().shards().get(0).prefix() + "recent"))
                .isBetween(1L, 140_000L);
    }

    @Test
    void userWithoutHyperLogLogIsRefusedOnlyForUniqueVisitors() {
        redis.masters().forEach(master -> master.call("ACL", "SETUSER", "default", "-@hyperloglog"));

        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> site.start(site.inTable().uniqueVisitors(true)))
                .withMessageContainingAll("rankcache.views.post.unique-visitors", "+@hyperloglog");

        Running node = site.start(site.inTable());
        node.views().record(1, "reader");
        assertThat(node.views().sync()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pfadd", "hincrby"})
    void batchWhoseScriptFailsMidwayDoesNotCountAsAppliedWhenItComesAgain(String command) {
        site.settings =
                site.settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        Running node = site.start(site.inTable().uniqueVisitors(true), redis.newConnectionFactory(proxy));
        node.views().record(1, "regular");
        flush(node);
        redis.masters().forEach(master -> master.call("ACL", "SETUSER", "default", "-" + command));
        node.views().record(1, "reader");
        proxy.dropReplyTo(":visitors:");

        eventually()
                .untilAsserted(() -> assertThatExceptionOfType(RankCacheException.class)
                        .isThrownBy(node::flush)
                        .withMessageContaining("failed midway"));
    }

    @Test
    void claimThatRedisCannotStoreLosesNothing() {
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        String claimed = site.keys().shardOf("1").claimed();
        redis.template().opsForValue().set(claimed, "in the way");

        assertThatExceptionOfType(RankCacheException.class).isThrownBy(node.views()::sync);

        redis.template().delete(claimed);
        assertThat(node.views().sync()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @SuppressWarnings("try")
    void snapshotOfAnOpenClaimAddsNothingTwice(boolean hasSkipList) throws Exception {
        site.post(12, 0L);
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        record(node, 12, 3);
        flush(node);
        StalledSync stalled = new StalledSync(site, node, "1");
        redis.snapshot();
        try (HostLock lock = new HostLock(site, "select id from post where id = 12 for update")) {
            assertThat(stalled.commit()).isTrue();
        }
        if (hasSkipList) {
            redis.snapshot();
        }

        redis.restartFromSnapshot();
        sync(node);
        stalled.acknowledge();
        sync(node);

        assertThat(site.stored(1)).isEqualTo(1005);
        assertThat(site.stored(12)).isEqualTo(hasSkipList ? 3 : 0);
    }

    @Test
    void claimThatRedisHasForgottenIsAddedOnceWhenItsNodeWakes() {
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        flush(node);
        redis.snapshot();
        StalledSync stalled = new StalledSync(site, node, "1");
        redis.restartFromSnapshot();
        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node.part()::describe);
        StalledSync second = new StalledSync(site, node, "1");

        assertThat(stalled.commit()).isTrue();
        assertThat(second.commit()).isFalse();
        sync(node);

        assertThat(site.stored(1)).isEqualTo(1005);
        assertThat(node.figure("views.unsynced")).isZero();
    }

    @Test
    @SuppressWarnings("try")
    void fullRedisStillTakesBackASkippedRow() throws Exception {
        site.post(12, 0L);
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        record(node, 12, 3);
        flush(node);
        redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));

        try (HostLock lock = new HostLock(site, "select id from post where id = 12 for update")) {
            site.start(site.inTable());
            assertThat(site.stored(1)).isEqualTo(1005);
        }
        redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 0));
        sync(node);

        assertThat(site.stored(12)).isEqualTo(3);
    }

    @Test
    void snapshotFromBeforeTheFirstSyncOfAnEarlierRedisAddsNothingTwice() {
        Running node = site.start(site.inTable());
        redis.flushAll();
        record(node, 1, 5);
        flush(node);
        redis.snapshot();
        sync(node);
        redis.flushAll();
        record(node, 1, 1);
        sync(node);

        redis.restartFromSnapshot();
        sync(node);

        assertThat(site.stored(1)).isEqualTo(1006);
    }

    @Test
    void viewsRecordedAfterARestoreAreKeptIfNoOlderOnesWait() {
        Running node = site.start(site.inTable());
        redis.snapshot();
        record(node, 1, 5);
        sync(node);
        redis.restartFromSnapshot();

        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(node.part()::describe);
        record(node, 1, 2);
        sync(node);

        assertThat(site.stored(1)).isEqualTo(1007);
    }

    @Test
    void batchWhoseReplyIsLostCountsOnceAndGivesItsPointsOnce() {
        Running node = site.start(
                site.inTable().oncePer(Duration.ofHours(1)).board("hot", 2), redis.newConnectionFactory(proxy));
        node.views().record(1, "regular");
        flush(node);

        proxy.dropReplyTo(":seen:");
        node.views().record(1, "regular");
        node.views().record(1, "newcomer");
        node.views().record(1);
        flush(node);
        redis.masters().get(0).call("SCRIPT", "FLUSH");
        node.views().record(1);
        sync(node);

        assertThat(proxy.faults()).isEqualTo(1);
        assertThat(site.stored(1)).isEqualTo(1004);
        assertThat(site.pointsById()).containsExactly(entry("1", 8.0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void batchThatAnotherNodeSyncedIsNotAddedAgainByItsLateRetry(boolean redisLosesItsData) {
        site.settings =
                site.settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        Running other = site.start(site.inTable());
        shortenTimeout();
        Running cutOff = site.start(site.inTable(), redis.newConnectionFactory(proxy));
        record(cutOff, 1, 1);
        flush(cutOff);
        record(cutOff, 1, 5);
        // Redis has the batch in its socket, and runs it only when the connection is gone.
        redis.freeze();
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(cutOff::flush);
        proxy.refuse();
        redis.thaw();
        eventually().until(() -> other.views().count(1) == 1006);
        sync(other);
        if (redisLosesItsData) {
            redis.restartEmpty();
        }

        proxy.heal();
        sync(cutOff);

        assertThat(site.stored(1)).isEqualTo(1006);
    }

    @Test
    void unsyncedViewsSurviveEviction() {
        Running node = site.start(site.inTable());
        record(node, 1, 5);
        node.views().count(1);
        flush(node);
        redis.masters().get(0).call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
        redis.masters().get(0).call("CONFIG", "SET", "maxmemory", "6mb");

        String filler = "x".repeat(50_000);
        IntStream.range(0, 300)
                .forEach(i -> redis.template().opsForValue().set("cache:" + i, filler, Duration.ofHours(1)));

        assertThat(redis.masters().get(0).text("INFO", "stats")).doesNotContain("evicted_keys:0");
        redis.masters().get(0).call("CONFIG", "SET", "maxmemory", "0");
        sync(node);
        assertThat(site.stored(1)).isEqualTo(1005);
    }
}
