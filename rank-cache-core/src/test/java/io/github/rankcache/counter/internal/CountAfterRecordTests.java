package io.github.rankcache.counter.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read follows the batch with the caller's views without waiting for its reply. */
class CountAfterRecordTests {
    private static Site site(Driver driver) {
        Site site = new Site(
                TestRedis.start(
                        RedisStack.configured().with(Topology.STANDALONE).with(driver)),
                TestDatabase.H2);
        site.settings =
                site.settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        site.posts(40);
        return site;
    }

    @Test
    void takesOneRoundTrip() {
        Duration roundTrip = Duration.ofMillis(100);
        try (Site site = site(Driver.LETTUCE);
                FaultyProxy proxy = FaultyProxy.to(site.redis.port())) {
            Site.Running node = site.start(site.inTable(), site.redis.newConnectionFactory(proxy));
            Views views = node.views();
            List<Integer> ids = List.of(1, 2, 3);
            long[] recorded = {0};
            proxy.delay(roundTrip);

            // Two trips can never take less than twice the delay, and a slow machine gets another try.
            eventually().untilAsserted(() -> {
                ids.forEach(views::record);
                recorded[0]++;
                long began = System.nanoTime();
                assertThat(views.counts(ids).values()).containsOnly(recorded[0]);
                assertThat((System.nanoTime() - began) / roundTrip.toNanos()).isEqualTo(1);
            });
            proxy.delay(Duration.ZERO);
            node.node().stop();
        }
    }

    @Test
    void aReadThatOvertakesItsBatchIsRepeated() {
        try (Site site = site(Driver.LETTUCE)) {
            Views views = site.start(site.inTable()).views();
            assertThat(views.count(1)).isZero();

            // Redis knows the read's script, but the batch has to be sent again with its source.
            views.record(1);

            assertThat(views.count(1)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LETTUCE", "JEDIS"})
    void everyCallerSeesItsOwnViews(Driver driver) throws Exception {
        try (Site site = site(driver)) {
            Views views = site.start(site.inTable()).views();

            Site.inParallel(8, thread -> {
                int id = List.of(1, 12, 23, 34, 2, 13, 24, 35).get(thread); // of two shards
                for (int recorded = 1; recorded <= 100; recorded++) {
                    views.record(id);
                    assertThat(views.count(id)).isEqualTo(recorded);
                }
            });
        }
    }
}
