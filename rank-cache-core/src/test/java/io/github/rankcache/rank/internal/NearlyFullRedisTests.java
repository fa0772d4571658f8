package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NearlyFullRedisTests extends BoardTestBase {
    private static final int IDS = 12_000;
    private static final String LONG_ID = "x".repeat(100);

    private final TestRedis own = closing(TestRedis.start());
    private final RedisNode server = own.masters().get(0);

    private long bytesFree;

    private Stream<RankEvent> events() {
        return IntStream.range(0, IDS).mapToObj(id -> RankEvent.of(LONG_ID + id, 1 + id, daysAgo(id % 2)));
    }

    private TestBoard start(Score score) {
        BoardBuilder definition = windows("7d").score(score).source((since, until) -> events());
        return closing(new TestBoard(own.connectionFactory(), settings, clock, definition))
                .start();
    }

    private long used() {
        return Long.parseLong(server.info("used_memory"));
    }

    private long leaveFree(long bytes) {
        long used = used();
        bytesFree = bytes;
        server.call("CONFIG", "SET", "maxmemory", used + bytes);
        return used;
    }

    private void awaitFreed(long usedBefore) {
        eventually()
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(used()).isLessThan(usedBefore + bytesFree / 2));
        assertThat(server.text("SET", "the host's", "key")).isEqualTo("OK");
    }

    private static void awaitFailure(TestBoard node, String activity) {
        eventually()
                .atMost(Duration.ofSeconds(20))
                .until(() -> node.metrics()
                        .activities()
                        .get(activity)
                        .currentFailure()
                        .isPresent());
    }

    /** With the second policy, nothing shows how much is free until Redis refuses a write. */
    @ParameterizedTest
    @ValueSource(strings = {"noeviction", "volatile-lru"})
    void aFirstLoadThatDoesNotFitFreesWhatItTookAndSucceedsOnceThereIsRoom(String policy) {
        server.call("CONFIG", "SET", "maxmemory-policy", policy);
        long before = leaveFree(3_000_000);

        TestBoard node = start(Score.SUM);

        assertThat(node.metrics().behind().orElseThrow()).contains("maxmemory");
        awaitFreed(before);
        leaveFree(20_000_000);
        eventually().ignoreExceptions().until(() -> node.board.size() == IDS);
    }

    @Test
    void aSecondGenerationThatDoesNotFitLeavesTheFirstToBeReadAndWritten() {
        start(Score.SUM).close();
        long before = leaveFree(1_500_000);

        TestBoard node = start(Score.HIGHEST);

        awaitFreed(before);
        node.board.add("new", 1);
        eventually().untilAsserted(() -> assertThat(node.board.size()).isEqualTo(IDS + 1));
    }

    @Test
    void tomorrowsWindowThatDoesNotFitIsBuiltInPlaceOfTodaysAtMidnight() {
        leaveFree(8_000_000);
        TestBoard node = start(Score.SUM);
        long before = leaveFree(1_500_000);

        clock.set(Instant.parse("2026-03-10T23:50:00Z"));
        awaitFailure(node, "rollover");
        awaitFreed(before);
        node.board.add("late", 1e6);
        node.ranks.flush();

        clock.set(Instant.parse("2026-03-11T00:00:01Z"));
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(lines(node.board.top(2)))
                        .containsExactly("1:late=1000000", "2:" + LONG_ID + (IDS - 1) + "=" + IDS));
        assertThat(node.board.size()).isEqualTo(IDS + 1);
        awaitFreed(before);
    }
}
