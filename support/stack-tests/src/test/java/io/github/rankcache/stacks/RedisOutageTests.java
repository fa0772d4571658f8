package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.stacks.Traffic.Read;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("full")
class RedisOutageTests extends Drill {

    private static final RedisStack STANDALONE = RedisStack.configured().with(Topology.STANDALONE);

    @Test
    void repliesThatAreLostWhileBatchesOverlapCountNothingTwice() {
        open(STANDALONE.with(Driver.LETTUCE));
        FaultyProxy network = proxyToRedis().delay(Duration.ofMillis(10));
        Traffic traffic = trafficThrough(blog.start(), blog.start());

        for (int lost = 0; lost < 8; lost++) {
            int before = network.faults();
            network.dropReplyTo(":writers");
            eventually().until(() -> network.faults() > before);
            traffic.awaitVisits(10);
        }

        traffic.awaitRecovery();
        traffic.stopAndCheckTotals();
    }

    @ParameterizedTest
    @EnumSource
    void hostStartsAndServesWithoutRedisThenCatchesUp(Driver driver) {
        open(STANDALONE.with(driver));
        blog.insertComment(1, Instant.now().minusSeconds(3600));
        redis.stop();

        Traffic traffic = trafficThrough(blog.start(), blog.start());
        assertThat(traffic.failedReads()).doesNotContainKeys(Read.COUNT, Read.CACHE);
        redis.restartEmpty();
        traffic.awaitRecovery();

        traffic.stopAndCheckTotals();
        awaitPreload();
    }

    @ParameterizedTest
    @EnumSource
    void frozenRedisCostsOneTimeoutAndTwoLogLines(Driver driver) {
        open(STANDALONE.with(driver));
        blog.set("caches.post.local", "true");
        Traffic traffic = trafficThrough(blog.start());
        LogCapture log = closeLater(LogCapture.start());

        redis.freeze();
        // If each call waited out the timeout, these would take an hour.
        traffic.awaitVisits(1000);
        assertThat(log.messages()).singleElement().asString().contains("Redis is away");
        redis.thaw();
        traffic.awaitRecovery();

        traffic.stopAndCheckTotals();
        assertThat(traffic.failedReads()).isEmpty();
        assertThat(log.messages()).hasSize(2).last().asString().contains("Redis is back");
    }

    @ParameterizedTest
    @EnumSource
    void emptyRedisIsRefilledAndLosesOnlyUnsyncedViews(Driver driver) {
        open(STANDALONE.with(driver));
        Host[] hosts = {blog.start(), blog.start()};
        Traffic traffic = trafficThrough(hosts);

        Map<String, Long> stored = blog.storedViews();
        redis.stop();
        // A batch that leaves before its node notices gets no reply. It may be in SQL for all the node knows, and is
        // given up.
        for (Host host : hosts) {
            eventually()
                    .untilAsserted(() -> assertThatThrownBy(host::flush).isInstanceOf(RedisUnavailableException.class));
        }
        Map<String, Long> beforeOutage = traffic.views();
        traffic.awaitVisits(200);
        redis.restartEmpty();
        traffic.awaitRecovery();
        traffic.close();

        traffic.checkBoard();
        checkViewsSurvive(traffic, stored, beforeOutage);
        awaitPreload();
        assertThat(traffic.failedReads()).doesNotContainKeys(Read.COUNT, Read.CACHE);
    }

    @Test
    void olderSnapshotAddsNoViewTwiceAndTheBoardMendsItself() {
        open(STANDALONE);
        Traffic traffic = trafficThrough(blog.start(), blog.start());
        redis.snapshot();
        traffic.awaitRecovery();
        traffic.awaitRecovery();

        Map<String, Long> stored = blog.storedViews();
        redis.stop();
        redis.restartFromSnapshot();
        traffic.awaitRecovery();
        // Until a sync has noticed, new views mix with those that SQL may already have, and are given up with them.
        Map<String, Long> beforeRecovery = traffic.views();
        traffic.awaitVisits(200);
        traffic.close();

        checkViewsSurvive(traffic, stored, beforeRecovery);
        traffic.checkBoard();
    }

    @Test
    void redisOutOfMemoryDelaysWritesAndLosesNone() {
        open(STANDALONE);
        Host host = blog.start();
        Traffic traffic = trafficThrough(host, blog.start());
        RedisNode server = redis.masters().get(0);

        server.call("CONFIG", "SET", "maxmemory", 1);
        traffic.awaitVisits(600);
        assertThatThrownBy(host::flush).isInstanceOf(RankCacheException.class).hasMessageContaining("OOM");
        server.call("CONFIG", "SET", "maxmemory", 0);
        traffic.awaitRecovery();

        traffic.stopAndCheckTotals();
        assertThat(traffic.failedReads()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void droppedRepliesApplyNothingTwice(Driver driver) {
        open(STANDALONE.with(driver));
        FaultyProxy proxy = proxyToRedis();
        Traffic traffic = trafficThrough(blog.start(), blog.start());

        for (int dropped = 0; dropped < 30; dropped++) {
            int before = proxy.faults();
            proxy.dropReplyTo("EVALSHA");
            eventually().until(() -> proxy.faults() > before);
            traffic.awaitVisits(10);
        }

        traffic.stopAndCheckTotals();
        assertThat(traffic.failedReads()).doesNotContainKeys(Read.COUNT, Read.CACHE);
    }

    /** SQL must hold what it had stored and what was recorded after {@code atRisk}, and no more than was recorded. */
    private void checkViewsSurvive(Traffic traffic, Map<String, Long> stored, Map<String, Long> atRisk) {
        traffic.untilSettled(() -> {
            Map<String, Long> totals = blog.storedViews();
            traffic.views().forEach((id, recorded) -> {
                long safe = stored.getOrDefault(id, 0L) + recorded - atRisk.getOrDefault(id, 0L);
                assertThat(totals.getOrDefault(id, 0L)).as("post " + id).isBetween(safe, recorded);
            });
        });
    }

    private void awaitPreload() {
        String prefix = blog.namespace + ":cache:post:";
        eventually().until(() -> redis.keys(prefix).contains(prefix + Blog.UNREAD_POST));
    }
}
