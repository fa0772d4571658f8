package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code score: latest} and {@code ties: first}. */
class TimedScoresTests extends BoardTestBase {
    private final List<RankEvent> events = new CopyOnWriteArrayList<>();

    private BoardBuilder sourced(String windows) {
        return windows(windows).source((since, until) -> events.stream());
    }

    private void add(TestBoard node, String id, double points, Instant at) {
        events.add(RankEvent.of(id, points, at));
        node.board.add(id, points, at);
    }

    @Test
    void aRatingThatTwoNodesSetIsThatOfTheNewestEvent() {
        List<TestBoard> nodes = List.of(
                start(windows("all").score(Score.LATEST)), start(windows("all").score(Score.LATEST)));

        // Each node sends a player's even or odd events in a random order; event n sets the rating to 1,000 + player -
        // n.
        IntStream.range(0, 2).parallel().forEach(which -> {
            List<Integer> order =
                    new ArrayList<>(IntStream.range(0, 100).boxed().toList());
            Collections.shuffle(order, new Random(which));
            for (int half : order) {
                int n = 2 * half + which;
                IntStream.range(0, 50)
                        .forEach(player -> nodes.get(which)
                                .board
                                .add(player, 1000 + player - n, clock.instant().minusMillis(199 - n)));
            }
            nodes.get(which).ranks.flush();
        });

        assertThat(nodes.get(0).board.top(99))
                .hasSize(50)
                .allMatch(entry -> entry.score() == 801 + Integer.parseInt(entry.id()));
    }

    @Test
    void callsWithinOneSecondKeepTheirMillisecondsAndTheLaterWinsBetweenEqualTimes() {
        settings = settings.toBuilder().flushInterval(Duration.ofMinutes(1)).build();
        TestBoard node = start(windows("7d").score(Score.LATEST));
        node.board.add("lowered", 9);
        clock.advance(Duration.ofMillis(1));
        node.board.add("lowered", 0);
        node.board.add("same", 5);
        node.board.add("same", 3);

        assertThat(node.top("7d")).containsExactly("1:same=3", "2:lowered=0");
        node.board.add("same", 2);
        assertThat(node.top("7d")).as("in a later batch").containsExactly("1:same=2", "2:lowered=0");
    }

    @Test
    void ofCallsOnSeveralScopesTheBoardItselfKeepsTheLast() {
        settings = settings.toBuilder().flushInterval(Duration.ofMinutes(1)).build();
        TestBoard node = start(windows("7d").score(Score.LATEST).rollUp(true));

        node.board.scope("b").add("ann", 1500);
        node.board.scope("c").add("ann", 1600);
        node.board.scope("a").add("ann", 1700);
        node.board.scope("b").add("ann", 1400);

        assertThat(node.top("7d")).containsExactly("1:ann=1400");
    }

    @ParameterizedTest
    @EnumSource(Score.class)
    void whoeverGotThereFirstRanksHigherAlsoAfterARolloverAndARebuild(Score score) {
        TestBoard node = start(sourced("7d").score(score).ties(Ties.FIRST));
        add(node, "a", 5, Instant.parse("2026-03-10T10:00:00Z"));
        add(node, "b", 5, Instant.parse("2026-03-10T09:00:00Z"));

        assertThat(node.top("7d")).containsExactly("1:b=5", "2:a=5");
        clock.advance(Duration.ofDays(1));
        assertThat(node.top("7d")).containsExactly("1:b=5", "2:a=5");
        node.ranks.rebuild("hot");
        assertThat(node.top("7d")).containsExactly("1:b=5", "2:a=5");
        assertThat(lines(node.board.among(List.of("a", "x", "b")))).containsExactly("1:b=5", "2:a=5");
        assertThat(lines(node.board.page(1, 1))).containsExactly("2:a=5");
    }

    @Test
    void changingTiesRebuildsTheBoardAndLeavesNoTimesBehind() {
        try (TestBoard shared = start(sourced("7d, all"))) {
            add(shared, "a", 5, daysAgo(1));
            add(shared, "b", 5, daysAgo(2));
        }
        try (TestBoard first = start(sourced("7d, all").ties(Ties.FIRST))) {
            assertThat(first.top("all")).containsExactly("1:b=5", "2:a=5");
        }
        assertThatThrownBy(() -> start("7d, all")).hasMessageContaining("hot.ties: \"shared\" differs from \"first\"");

        TestBoard again = start(sourced("7d, all"));

        assertThat(again.top("all")).containsExactly("1:a=5", "1:b=5");
        eventually().untilAsserted(() -> assertThat(dataKeys()).noneMatch(key -> key.contains("side-")));
    }
}
