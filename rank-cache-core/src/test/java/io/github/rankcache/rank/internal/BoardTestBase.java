package io.github.rankcache.rank.internal;

import static io.github.rankcache.testing.Eventually.eventually;

import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a namespace, a clock, and nodes that are stopped afterwards. */
abstract class BoardTestBase {
    final TestRedis redis = TestRedis.shared();
    final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");
    final String namespace = TestRedis.namespace();
    NodeSettings settings = NodeSettings.builder(namespace)
            .timeout(Duration.ofSeconds(20))
            .leaseTime(Duration.ofMinutes(2))
            .build();

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    TestBoard idle(BoardBuilder definition) {
        return closing(new TestBoard(redis.connectionFactory(), settings, clock, definition));
    }

    TestBoard start(BoardBuilder definition) {
        return idle(definition).start();
    }

    TestBoard start(String windows) {
        return start(TestBoard.windows(windows));
    }

    Instant daysAgo(int days) {
        return clock.instant().minus(Duration.ofDays(days));
    }

    /** Deletes the board from Redis, and waits until the node has noticed that and can be read again. */
    void wipe(TestBoard node) {
        node.ranks.flush();
        redis.template().delete(redis.keys(namespace + ":rank:"));
        // No answer is kept for an id that was never asked for.
        eventually().ignoreExceptions().untilAsserted(() -> node.board.find(UUID.randomUUID()));
    }

    /** Returns the board's keys other than its layout and its replay guard. */
    List<String> dataKeys() {
        return redis.keys(namespace + ":rank:").stream()
                .filter(key -> !key.endsWith("}:layout") && !key.endsWith("}:writers"))
                .toList();
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
