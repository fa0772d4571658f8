package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.transaction.HostCalls;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.LogCapture;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionOperations;

/** Nodes on a machine whose own time is not that of the servers. */
class WrongClockTests extends BoardTestBase {
    private RankService startOnMachine(Clock machine, BoardBuilder definition) {
        TransactionOperations none = TransactionOperations.withoutTransaction();
        Node node = new Node(
                settings, redis.connectionFactory(), machine, machine, new HostCalls(none, none, Optional::empty));
        Boards boards = new Boards(node, List.of(definition.build()));
        closing(node::stop);
        node.start(List.of(boards));
        return boards.service();
    }

    @Test
    void aMachineThatJumpsAYearAheadLeavesTheBoardAloneUntilItIsRight() {
        LogCapture log = closing(LogCapture.start());
        clock.set(Instant.now());
        RankService ranks = startOnMachine(clock, windows("7d, decay-6h"));
        Board board = ranks.board("hot");
        board.add(1, 5);
        ranks.flush();

        clock.advance(Duration.ofDays(365));
        board.add(1, 1);

        assertThatThrownBy(ranks::flush).hasMessageContaining("minutes ahead of Redis's");
        assertThatThrownBy(board::size).hasMessageContaining("minutes ahead of Redis's");
        eventually()
                .until(() ->
                        log.warnings().stream().anyMatch(line -> line.startsWith("Upkeep") && line.contains("clock")));
        clock.set(Instant.now());
        assertThat(lines(board.top(1))).containsExactly("1:1=6");
        assertThat(board.window("decay-6h").top(1).get(0).score()).isBetween(5.9, 6.1);
    }

    @Test
    void aMachineThatIsFourMinutesOffWorks() {
        Board board = startOnMachine(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(4)), windows("7d"))
                .board("hot");

        board.add(1, 5);

        assertThat(lines(board.top(1))).containsExactly("1:1=5");
    }
}
