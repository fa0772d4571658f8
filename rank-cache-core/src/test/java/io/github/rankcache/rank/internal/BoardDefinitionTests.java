package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.rank.RankSource;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoardDefinitionTests {
    @Test
    void windowsAreReadAsPeopleTypeThem() {
        assertThat(windows(" 7D,24 h , LAST_WEEK, lastMonth, Decay-6H, 07d,").build().windows)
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
        assertThatThrownBy(windows("7d").score(Score.LOWEST).fedByViews(true)::build)
                .hasMessageContaining("views add up");
        assertThatThrownBy(windows("7d").rebuild("1h")::build).hasMessageContaining("nothing to rebuild from");
        assertThatThrownBy(windows("7d").source(source).rebuild("1h").fedByViews(true)::build)
                .hasMessageContaining("would erase");
        assertThatThrownBy(windows("7d").source(source).rebuild("3600")::build).hasMessageContaining("no unit");
        assertThatThrownBy(windows("7d").source(source).query("select 1", null)::build)
                .hasMessageContaining("both");
        assertThatThrownBy(windows("7d").query("select 1", null)::build).hasMessageContaining("no DataSource");
        assertThatThrownBy(windows(" ")::build).hasMessageContaining("0 windows");
    }
}
