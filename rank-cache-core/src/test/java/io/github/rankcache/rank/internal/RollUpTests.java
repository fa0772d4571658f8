package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.rankcache.rank.internal.definition.Score;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code remove} on a scope does to the board itself. */
class RollUpTests extends BoardTestBase {
    @Test
    void theBoardItselfKeepsThePointsOfOtherScopesInEveryWindow() {
        TestBoard node = start(windows("7d, 24h, all, decay-6h").rollUp(true));
        node.board.scope("drinks").add("tea", 2, daysAgo(6));
        node.board.scope("drinks").add("tea", 1);
        node.board.scope("plants").add("tea", 4);
        node.board.scope("drinks").add("beer", 3);
        node.board.scope("plants").add("beer", -1);
        clock.advance(Duration.ofHours(6));

        node.board.scope("drinks").remove("tea");
        node.board.scope("drinks").remove("beer");

        for (String window : List.of("7d", "24h", "all")) {
            assertThat(node.top(window)).as(window).containsExactly("1:tea=4", "2:beer=-1");
        }
        assertThat(node.board.window("decay-6h").top(1).get(0).score()).isCloseTo(2, within(1e-5));
        assertThat(node.board.scope("drinks").size()).isZero();
        clock.advance(Duration.ofDays(1));
        assertThat(node.top("7d")).containsExactly("1:tea=4", "2:beer=-1");
    }

    @Test
    void pointsThatTheBoardItselfHasLostAreNotTakenAgain() {
        TestBoard node = start(windows("7d, all").rollUp(true));
        node.board.scope("drinks").add("tea", 3);
        node.board.clear();

        node.board.scope("drinks").remove("tea");

        assertThat(node.top("7d")).isEmpty();
        assertThat(node.top("all")).isEmpty();
    }

    @Test
    void theBestScoreOfAnotherScopeStays() {
        TestBoard node = start(windows("7d").score(Score.HIGHEST).rollUp(true));
        node.board.scope("drinks").add("tea", 3);
        node.board.scope("plants").add("tea", 4);

        node.board.scope("drinks").remove("tea");

        assertThat(node.top("7d")).containsExactly("1:tea=4");
    }
}
