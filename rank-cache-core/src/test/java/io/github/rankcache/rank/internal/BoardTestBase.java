package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.NodeSettings;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a namespace, a clock, and nodes that are stopped afterwards. */
abstract class BoardTestBase {
    final TestRedis redis = TestRedis.shared();
    final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");
    final String namespace = TestRedis.namespace();
    NodeSettings settings = NodeSettings.of(namespace).withTimeout(Duration.ofSeconds(20));

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    TestBoard idle(BoardDefinition.Builder definition) {
        return closing(new TestBoard(redis.connectionFactory(), settings, clock, definition));
    }

    TestBoard start(BoardDefinition.Builder definition) {
        return idle(definition).start();
    }

    TestBoard start(String windows) {
        return start(TestBoard.windows(windows));
    }

    Instant daysAgo(int days) {
        return clock.instant().minus(Duration.ofDays(days));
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
