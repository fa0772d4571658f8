package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.rank.RankSource;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.rank.internal.window.Window;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoardDefinitionTests {
    @Test
    void windowsAreReadAsPeopleTypeThem() {
        assertThat(windows(" 7D,24 h , LAST_WEEK, lastMonth, Decay-6H, 07d,")
                        .build()
                        .windows())
                .extracting(Window::name)
                .containsExactly("7d", "24h", "last-week", "last-month", "decay-6h");
    }

    @ParameterizedTest
    @ValueSource(strings = {"7days", "401d", "0d", "7", "-7d", "7-d", "decay", "decay-0h", "today", "99999999999d"})
    void aWrongWindowIsNamed(String window) {
        assertThatThrownBy(windows(window)::build)
                .hasMessageStartingWith("rankcache.boards.hot.windows: \"" + window + "\" is not a window.");
    }

    @Test
    void combinationsWithNoMeaningAreRefused() {
        RankSource source = (since, until) -> Stream.of();
        assertThatThrownBy(windows("decay-1h").score(Score.HIGHEST)::build)
                .hasMessageContaining("hot.score: \"highest\"");
        assertThatThrownBy(windows("7d").score(Score.LOWEST).fedBy("post", 1, null)::build)
                .hasMessageContaining("views add up");
        assertThatThrownBy(windows("7d").rebuild("1h")::build).hasMessageContaining("nothing to rebuild from");
        assertThatThrownBy(windows("7d").rebuild("1h").fedBy("post", 1, null)::build)
                .hasMessageContaining("rankcache.views.post.daily-table");
        assertThatThrownBy(windows("7d").source(source).rebuild("3600")::build).hasMessageContaining("no unit");
        assertThatThrownBy(windows("7d").source(source).query("select 1")::build)
                .hasMessageContaining("both");
        assertThatThrownBy(windows("7d").query("select 1")::build).hasMessageContaining("no DataSource");
        assertThatThrownBy(windows("decay-1h").score(Score.LATEST)::build)
                .hasMessageContaining("hot.score: \"latest\" keeps one value");
        assertThatThrownBy(windows("7d").score(Score.LATEST).fedBy("post", 1, null)::build)
                .hasMessageContaining("views add up");
        assertThatThrownBy(windows("7d, decay-1h").ties(Ties.FIRST)::build)
                .hasMessageContainingAll("hot.ties", "remove the decay window");
        assertThatThrownBy(windows("7d").ties(Ties.FIRST).fedBy("post", 1, null)::build)
                .hasMessageContainingAll("hot.ties", "points from views");
        assertThatThrownBy(windows("7d").hiddenQuery("select 1")::build)
                .hasMessageContainingAll("hot.hidden-query", "no DataSource");
        assertThatThrownBy(windows(" ")::build).hasMessageContaining("0 windows");
    }
}
