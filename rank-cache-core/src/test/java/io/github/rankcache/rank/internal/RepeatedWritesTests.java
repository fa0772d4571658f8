package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.rank.Board;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write joins the one that waits for its id only where the result is the same. */
class RepeatedWritesTests extends BoardTestBase {
    @BeforeEach
    void keepWritesWaiting() {
        settings = settings.toBuilder().flushInterval(Duration.ofMinutes(1)).build();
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

    @Test
    void backdatedWritesMerge() {
        TestBoard node = start("7d");
        node.board.add(1, 1);
        node.ranks.flush();

        long began = System.nanoTime();
        int adds = 1;
        for (; System.nanoTime() - began < Duration.ofMillis(10).toNanos(); adds++) {
            node.board.add(1, 1, daysAgo(1));
        }

        assertThat(node.node.buffer().size()).isEqualTo(1);
        assertThat(node.top("7d")).containsExactly("1:1=" + adds);
    }

    @Test
    void aReadSeesItsWriteBehindABacklogOfOtherScopes() {
        TestBoard node = start(windows("7d").rollUp(true));
        node.board.scope("quiet").add("a", 1);
        node.ranks.flush();
        IntStream.range(0, 3000).forEach(scope -> node.board.scope(scope).add("b", 1));
        node.board.scope("busy").add("c", 2);

        assertThat(lines(node.board.scope("busy").top(9))).containsExactly("1:c=2");
        assertThat(lines(node.board.scope("quiet").top(9))).containsExactly("1:a=1");
        assertThat(node.top("7d")).containsExactly("1:b=3000", "2:c=2", "3:a=1");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 10})
    void removesTravelInBatchesAndKeepTheirOrderWithAdds(int scopes) {
        TestBoard node = start(windows("7d, all").rollUp(true));
        Activity batches = node.metrics().activities().get("flush");
        IntStream.range(0, 5000).forEach(id -> node.board.scope(id % scopes).add(id, 1));
        node.ranks.flush();
        long forAdds = batches.runs();

        IntStream.range(0, 4998).forEach(id -> node.board.scope(id % scopes).remove(id));
        node.board.add(0, 7);
        node.board.remove(4998);
        node.ranks.flush();

        assertThat(batches.runs() - forAdds).as("batches").isLessThan(5000 / 10);
        assertThat(node.top("all")).containsExactly("1:0=7", "2:4999=1");
        assertThat(lines(node.board.scope(4998 % scopes).top(9))).containsExactly("1:4998=1");
    }
}
