package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.counter.Counters;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoardRoundTripsTests {
    private static final Duration ROUND_TRIP = Duration.ofMillis(200);

    private static List<String> top(Board board) {
        return board.top(2).stream()
                .map(entry ->
                        entry.details().get("title") + "=" + entry.details().get("views"))
                .toList();
    }

    @Test
    void aListWithDetailsAndViewsTakesOneRoundTripAndWithLocalTtlNone() {
        try (TestRedis redis = TestRedis.start();
                FaultyProxy proxy = FaultyProxy.to(redis.port());
                Database database = Hosts.blog()) {
            Hosts.withSql(redis, database)
                    .withPropertyValues(
                            "spring.data.redis.port=" + proxy.port(),
                            "rankcache.boards.hot.details=post",
                            "rankcache.boards.hot.views=post",
                            "rankcache.boards.hot.counts=likes",
                            "rankcache.counters.likes=",
                            "rankcache.boards.hot.local-ttl=none",
                            "rankcache.boards.front.local-ttl=1h",
                            "rankcache.views.post.table=post",
                            "rankcache.caches.post.query=select id, title from post")
                    .run(context -> {
                        Board hot = context.getBean(RankService.class).board("hot");
                        Views views = context.getBean(ViewCounter.class).views("post");
                        hot.add(1, 2);
                        hot.add(2, 1);
                        assertThat(top(hot)).containsExactly("One=100", "Two=100");

                        hot.add(3, 5);
                        views.record(1);
                        views.record(3);
                        assertThat(top(hot)).as("with an id that is new").containsExactly("<Three>=101", "One=101");

                        // Two trips can never take less than twice the delay, and a slow machine gets another try.
                        proxy.delay(ROUND_TRIP);
                        eventually().untilAsserted(() -> {
                            long began = System.nanoTime();
                            assertThat(top(hot)).containsExactly("<Three>=101", "One=101");
                            assertThat((System.nanoTime() - began) / ROUND_TRIP.toNanos())
                                    .as("round trips")
                                    .isEqualTo(1);
                        });
                        eventually().untilAsserted(() -> {
                            long began = System.nanoTime();
                            assertThat(context.getBean(Counters.class).counts(List.of(1, 3), "post", "likes"))
                                    .containsEntry(3, Map.of("post", 101L, "likes", 0L));
                            assertThat((System.nanoTime() - began) / ROUND_TRIP.toNanos())
                                    .isEqualTo(1);
                        });
                        proxy.delay(Duration.ZERO);

                        Board front = context.getBean(RankService.class).board("front");
                        assertThat(front.top(2)).isEmpty();
                        front.add(1, 1);
                        assertThat(front.top(2)).isEmpty();
                        assertThat(front.size()).isEqualTo(1);
                    });
        }
    }
}
