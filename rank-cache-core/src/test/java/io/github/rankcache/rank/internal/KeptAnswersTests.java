package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeptAnswersTests extends BoardTestBase {
    private final AtomicBoolean failing = new AtomicBoolean();

    /** Gives every id a row of 8 kB, until it is told to fail. */
    private TestBoard startWithLargeRows() {
        TestBoard node = start(windows("all").details(likely -> ids -> {
            if (failing.get()) {
                throw new RedisUnavailableException("Redis is away");
            }
            return new DetailsSource.Rows(
                    ids.stream().collect(Collectors.toMap(id -> id, id -> Map.of("body", "x".repeat(8000)))), false);
        }));
        IntStream.range(0, 400).forEach(id -> node.board.add(id, id + 1));
        return node;
    }

    private static boolean answers(Runnable read) {
        try {
            read.run();
            return true;
        } catch (RankCacheException e) {
            return false;
        }
    }

    @Test
    void everNewOffsetsKeepNoMoreThanAShareOfTheHeap() {
        Board board = startWithLargeRows().board;
        for (int offset = 0; offset < 300; offset++) {
            board.page(offset, 20);
            board.top(3);
        }

        failing.set(true);

        long kept = IntStream.range(0, 300)
                .filter(offset -> answers(() -> board.page(offset, 20)))
                .count();
        assertThat(kept * 20 * 8000).as("bytes kept, of a 128 MB heap").isBetween(1L, 4L << 20);
        assertThat(board.top(3)).as("the answer that is asked for most").hasSize(3);
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"false, 1", "true, 0"})
    void aReadThatTimesOutIsLoggedUnlessRedisTurnsOutToBeAway(boolean away, int lines) {
        TestRedis server = closing(TestRedis.start());
        settings = settings.toBuilder().timeout(Duration.ofSeconds(4)).build();
        BoardBuilder definition = windows("all").details(likely -> ids -> {
            CompletableFuture<DetailsSource.Rows> rows = new CompletableFuture<>();
            if (!failing.get()) {
                rows.complete(new DetailsSource.Rows(Map.of("1", Map.of()), false));
            }
            return Deadline.after(Duration.ZERO).await(rows);
        });
        TestBoard node = closing(new TestBoard(server.connectionFactory(), settings, clock, definition))
                .start();
        node.board.add(1, 1);
        List<RankEntry> top = node.board.top(3);
        LogCapture log = closing(LogCapture.start());
        failing.set(true);

        assertThat(node.board.top(3)).isEqualTo(top);
        if (away) {
            server.stop();
            assertThat(node.board.top(3)).isEqualTo(top);
        }

        eventually()
                .during(Duration.ofSeconds(away ? 9 : 0))
                .untilAsserted(() -> assertThat(log.warnings())
                        .filteredOn(line -> line.contains("repeating earlier answers"))
                        .hasSize(lines));
        assertThat(node.metric("boards.stale")).isEqualTo(away ? 2 : 1);
        assertThat(log.warnings().stream().anyMatch(line -> line.startsWith("Redis is away")))
                .isEqualTo(away);
    }

    @Test
    void anOldAnswerShowsInAMeterInHealthAndOnceInTheLogAndEndsAfterAnHour() {
        TestBoard node = startWithLargeRows();
        List<RankEntry> top = node.board.top(3);
        failing.set(true);
        clock.advance(Duration.ofMinutes(59));

        try (LogCapture log = LogCapture.start()) {
            assertThat(node.board.top(3)).isEqualTo(top);
            assertThat(node.board.top(3)).isEqualTo(top);
            assertThat(log.warnings())
                    .filteredOn(line -> line.contains("Board hot"))
                    .containsExactly("Board hot is repeating earlier answers: Redis is away");
        }
        assertThat(node.metric("boards.stale")).isEqualTo(2);
        assertThat(node.metrics().behind()).contains("repeating earlier answers: Redis is away");

        clock.advance(Duration.ofMinutes(2));
        assertThatThrownBy(() -> node.board.top(3)).isInstanceOf(RedisUnavailableException.class);
        failing.set(false);
        node.board.top(3);
        assertThat(node.metrics().behind()).isEmpty();
    }
}
