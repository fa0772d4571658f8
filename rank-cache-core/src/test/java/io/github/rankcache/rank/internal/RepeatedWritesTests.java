package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A write joins the one that waits for its id only where the result is the same. */
class RepeatedWritesTests extends BoardTestBase {
    @BeforeEach
    void keepWritesWaiting() {
        settings = settings.withFlushInterval(Duration.ofMinutes(1));
    }

    @Test
    void addAfterARemoveOrClearSurvivesIt() {
        TestBoard node = start("7d");
        node.board.add(1, 5);
        node.board.remove(1);
        node.board.add(1, 2);
        assertThat(node.top("7d")).containsExactly("1:1=2");

        node.board.add(1, 5);
        node.board.clear();
        node.board.add(1, 3);
        assertThat(node.top("7d")).containsExactly("1:1=3");
    }

    @Test
    void scopesAndDaysStayApart() {
        TestBoard node = start("1d, 7d");
        Board news = node.board.scope("news");
        node.board.add(1, 1);
        news.add(1, 10);
        node.board.add(1, 100);
        clock.advance(Duration.ofDays(1));
        node.board.add(1, 1000);

        assertThat(node.top("1d")).containsExactly("1:1=1000");
        assertThat(node.top("7d")).containsExactly("1:1=1101");
        assertThat(lines(news.window("7d").top(9))).containsExactly("1:1=10");
    }

    @Test
    void idsWithOneHashAndAReusedBuilderStayApart() {
        TestBoard node = start("7d");
        StringBuilder id = new StringBuilder("x");
        node.board.add(id, 1);
        node.board.add(id.append("y"), 2);
        node.board.add("Aa", 3);
        node.board.add("BB", 4);

        assertThat(node.top("7d")).containsExactly("1:BB=4", "2:Aa=3", "3:xy=2", "4:x=1");
    }

    @Test
    void noPointIsLostWhileOtherThreadsFlush() {
        TestBoard node = start("7d");

        IntStream.range(0, 200_000).parallel().forEach(call -> {
            node.board.add(1, 0.5);
            if (call % 100 == 0) {
                node.ranks.flush();
            }
        });

        assertThat(node.top("7d")).containsExactly("1:1=100000");
    }
}
