package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.BufferFullException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class FullBufferTests {

    private static final int ROOM = 20_000;
    private static final int FLOOD = 3_000_000;

    @Test
    void floodDuringAnOutageFitsASmallHeapAndWhatWasTakenArrives() {
        try (ChildJvm node = ChildJvm.start(List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"), Flood.class)) {
            assertThat(node.awaitLine("refused: ")).contains("max-buffered");
            assertThat(node.awaitLine("members: ")).isEqualTo("members: " + ROOM / 2);
            assertThat(node.awaitLine("views: ")).isEqualTo("views: " + ROOM / 2);
            assertThat(node.awaitExit()).isZero();
        }
    }

    @Test
    void defaultSettingsAndHundredsOfEntriesFitASmallHeapAndViewsLeaveRoomForWrites() {
        try (ChildJvm node = ChildJvm.start(List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"), Crowd.class)) {
            assertThat(node.awaitLine("refused: ")).contains("share of the heap");
            long added = Long.parseLong(node.awaitLine("added: ").substring("added: ".length()));
            assertThat(added).isGreaterThan(20_000);
            assertThat(node.awaitLine("members: ")).isEqualTo("members: " + added);
            assertThat(node.awaitExit()).isZero();
        }
    }

    /** Sends views of ever new visitors to 150 counters while Redis is away, and then points to 150 boards. */
    static final class Crowd {
        private static final int ENTRIES = 150;

        public static void main(String[] args) {
            try (TestRedis redis = TestRedis.start();
                    Database database = TestDatabase.H2.create()) {
                Map<String, String> properties = new HashMap<>(redis.properties());
                properties.putAll(database.properties());
                properties.put("rankcache.namespace", "crowd");
                properties.put("rankcache.timeout", "5s");
                for (int n = 0; n < ENTRIES; n++) {
                    properties.put("rankcache.boards.b" + n + ".windows", "all");
                    properties.put("rankcache.views.v" + n + ".once-per", "1h");
                }
                redis.stop();
                try (Host host = new Host(properties, Clock.systemUTC())) {
                    IntStream.range(0, 1_000_000)
                            .forEach(n -> host.views("v" + n % ENTRIES).record(n, "visitor " + n));
                    int added = 0;
                    try {
                        for (; added < FLOOD; added++) {
                            host.board("b" + added % ENTRIES).add(added, 1);
                        }
                    } catch (BufferFullException e) {
                        System.out.println("refused: " + e.getMessage());
                    }
                    System.out.println("added: " + added);
                    redis.restartEmpty();
                    eventually()
                            .ignoreExceptionsInstanceOf(RankCacheException.class)
                            .untilAsserted(host::flush);
                    System.out.println("members: "
                            + IntStream.range(0, ENTRIES)
                                    .mapToLong(n -> host.board("b" + n).size())
                                    .sum());
                }
            }
        }
    }

    /** Fills half the buffer with points, then sends views of far more ids than the heap could hold. */
    static final class Flood {
        public static void main(String[] args) {
            try (TestRedis redis = TestRedis.start();
                    Database database = TestDatabase.H2.create()) {
                Map<String, String> properties = new HashMap<>(redis.properties());
                properties.putAll(database.properties());
                properties.put("rankcache.namespace", "flood");
                properties.put("rankcache.timeout", "5s");
                properties.put("rankcache.max-buffered", Integer.toString(ROOM));
                properties.put("rankcache.boards.hot.windows", "all");
                properties.put("rankcache.views.post.unique-visitors", "false");
                redis.stop();
                try (Host host = new Host(properties, Clock.systemUTC())) {
                    flood(host);
                    redis.restartEmpty();
                    report(host);
                }
            }
        }

        private static void flood(Host host) {
            IntStream.range(0, ROOM / 2).forEach(id -> host.hot().add(id, 1));
            IntStream.range(0, FLOOD).forEach(host.views()::record);
            try {
                host.hot().add("one more", 1);
            } catch (RankCacheException e) {
                System.out.println("refused: " + e.getMessage());
            }
        }

        private static void report(Host host) {
            eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(host::flush);
            System.out.println("members: " + host.hot().size());
            Views views = host.views();
            long total = IntStream.range(0, ROOM / 1000)
                    .mapToObj(page -> IntStream.range(page * 1000, page * 1000 + 1000)
                            .boxed()
                            .toList())
                    .flatMap(ids -> views.counts(ids).values().stream())
                    .mapToLong(Long::longValue)
                    .sum();
            System.out.println("views: " + total);
        }
    }
}
