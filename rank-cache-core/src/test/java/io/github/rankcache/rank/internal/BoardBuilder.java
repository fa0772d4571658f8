package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.feed.ViewHistory;
import io.github.rankcache.internal.settings.Schedule;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.definition.CountSource;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import io.github.rankcache.rank.internal.definition.ViewFeed;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** The settings of a board named "hot", so that a test names only those that matter to it. */
final class BoardBuilder {
    private final String windows;
    private final List<ViewFeed> feeds = new ArrayList<>();
    private Score score = Score.SUM;
    private Ties ties = Ties.SHARED;
    private DayOfWeek firstDayOfWeek = DayOfWeek.MONDAY;
    private boolean rollUp;
    private String query;
    private String hiddenQuery;
    private DataSource dataSource;
    private RankSource source;
    private String rebuild = "none";
    private String scopeColumn;
    private DetailsSource details;
    private CountSource views;
    private Duration localTtl;

    BoardBuilder(String windows) {
        this.windows = windows;
    }

    BoardBuilder score(Score value) {
        score = value;
        return this;
    }

    BoardBuilder ties(Ties value) {
        ties = value;
        return this;
    }

    BoardBuilder firstDayOfWeek(DayOfWeek value) {
        firstDayOfWeek = value;
        return this;
    }

    BoardBuilder rollUp(boolean value) {
        rollUp = value;
        return this;
    }

    BoardBuilder query(String value) {
        query = value;
        return this;
    }

    BoardBuilder hiddenQuery(String value) {
        hiddenQuery = value;
        return this;
    }

    BoardBuilder dataSource(DataSource value) {
        dataSource = value;
        return this;
    }

    BoardBuilder source(RankSource value) {
        source = value;
        return this;
    }

    BoardBuilder rebuild(String value) {
        rebuild = value;
        return this;
    }

    BoardBuilder scopeColumn(String value) {
        scopeColumn = value;
        return this;
    }

    BoardBuilder details(DetailsSource value) {
        details = value;
        return this;
    }

    BoardBuilder views(CountSource value) {
        views = value;
        return this;
    }

    BoardBuilder localTtl(Duration value) {
        localTtl = value;
        return this;
    }

    BoardBuilder fedBy(String counter, double pointsPerView, ViewHistory history) {
        feeds.add(new ViewFeed(counter, pointsPerView, history == null ? null : counter + "_daily", () -> history));
        return this;
    }

    BoardDefinition build() {
        return new BoardDefinition(
                "hot",
                BoardDefinition.parseWindows("hot", List.of(windows), firstDayOfWeek),
                score,
                ties,
                rollUp,
                query,
                hiddenQuery,
                dataSource,
                source,
                rebuild == null ? null : Schedule.parse("rankcache.boards.hot.rebuild", rebuild),
                List.copyOf(feeds),
                scopeColumn,
                details,
                views == null ? Map.of() : Map.of("views", views),
                localTtl,
                (row, type) -> type.cast(row));
    }
}
