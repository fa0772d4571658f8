package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Schedule;
import io.github.rankcache.rank.RankSource;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One board's settings, with their defaults, checked. */
public final class BoardDefinition {
    private static final int MAX_WINDOWS = 16;

    final String name;
    final List<Window> windows;
    final Score score;
    final boolean rollUp;
    final @Nullable String query;
    final @Nullable DataSource dataSource;
    final @Nullable RankSource source;
    final Schedule rebuild;
    final boolean fedByViews;
    final @Nullable Function<List<String>, Map<String, Map<String, Object>>> details;
    final @Nullable Function<List<String>, Map<String, Long>> views;

    private BoardDefinition(Builder builder) {
        name = Names.requireValid("rankcache.boards." + builder.name, builder.name);
        windows = builder.windows.stream()
                .filter(text -> !text.isBlank())
                .map(this::window)
                .distinct()
                .toList();
        score = builder.score;
        rollUp = builder.rollUp;
        query = builder.query;
        dataSource = builder.dataSource;
        source = builder.source;
        rebuild = Schedule.parse(property("rebuild"), builder.rebuild);
        fedByViews = builder.fedByViews;
        details = builder.details;
        views = builder.views;
        checkWindows();
        checkSource();
    }

    public static Builder named(String name) {
        return new Builder(name);
    }

    String property(String key) {
        return "rankcache.boards." + name + "." + key;
    }

    boolean hasSource() {
        return query != null || source != null;
    }

    private Window window(String text) {
        return Window.parse(text)
                .orElseThrow(
                        () -> new InvalidSettingException(
                                property("windows"),
                                Names.quote(text.strip()) + " is not a window.",
                                "Use a count up to " + Window.MAX_BUCKETS
                                        + " and a unit (7d, 24h, 15m), day, week, month, yesterday, last-week, last-month, all, or a half-life (decay-6h)."));
    }

    private void checkWindows() {
        if (windows.isEmpty() || windows.size() > MAX_WINDOWS) {
            throw new InvalidSettingException(
                    property("windows"),
                    "there are " + windows.size() + " windows.",
                    "List 1 to " + MAX_WINDOWS + ", such as 7d, all.");
        }
        if (score == Score.SUM) {
            return;
        }
        String value = Names.quote(score.name().toLowerCase(Locale.ROOT));
        if (windows.stream().anyMatch(Window.Decay.class::isInstance)) {
            throw new InvalidSettingException(
                    property("score"),
                    value + " keeps one value, and a decay window adds values up.",
                    "Use score: sum, or remove the decay window.");
        }
        if (fedByViews) {
            throw new InvalidSettingException(
                    property("score"),
                    value + " keeps one value, and views add up.",
                    "Use score: sum, or let views feed another board.");
        }
    }

    private void checkSource() {
        if (query != null && source != null) {
            throw new InvalidSettingException(
                    property("source"), "both query and source are set.", "Keep one of them.");
        }
        if (query != null && dataSource == null) {
            throw new InvalidSettingException(
                    property("query"),
                    "there is no DataSource to run it on.",
                    "Define one, or use source with a RankSource bean.");
        }
        if (!rebuild.isNone() && !hasSource()) {
            throw new InvalidSettingException(
                    property("rebuild"),
                    Names.quote(rebuild) + " has nothing to rebuild from.",
                    "Set query or source, or remove rebuild.");
        }
        if (!rebuild.isNone() && fedByViews) {
            throw new InvalidSettingException(
                    property("rebuild"),
                    Names.quote(rebuild) + " would erase the points that views add to this board.",
                    "Remove rebuild, or let views feed another board.");
        }
    }

    /** Collects settings; a null leaves the default. */
    public static final class Builder {
        private final String name;
        private List<String> windows = List.of("7d");
        private Score score = Score.SUM;
        private boolean rollUp;
        private @Nullable String query;
        private @Nullable DataSource dataSource;
        private @Nullable RankSource source;
        private String rebuild = "none";
        private boolean fedByViews;
        private @Nullable Function<List<String>, Map<String, Map<String, Object>>> details;
        private @Nullable Function<List<String>, Map<String, Long>> views;

        private Builder(String name) {
            this.name = name;
        }

        public Builder windows(@Nullable List<String> value) {
            windows = value == null
                    ? windows
                    : value.stream()
                            .flatMap(text -> Stream.of(text.split(",", -1)))
                            .toList();
            return this;
        }

        public Builder score(@Nullable Score value) {
            score = Objects.requireNonNullElse(value, score);
            return this;
        }

        public Builder rollUp(@Nullable Boolean value) {
            rollUp = Objects.requireNonNullElse(value, rollUp);
            return this;
        }

        public Builder query(@Nullable String sql, @Nullable DataSource on) {
            query = sql == null ? null : sql.strip();
            dataSource = on;
            return this;
        }

        public Builder source(@Nullable RankSource value) {
            source = value;
            return this;
        }

        public Builder rebuild(@Nullable String schedule) {
            rebuild = Objects.requireNonNullElse(schedule, rebuild);
            return this;
        }

        public Builder fedByViews(boolean value) {
            fedByViews = value;
            return this;
        }

        /** Sets what gives the rows of ids; it leaves out those that have none. */
        public Builder details(Function<List<String>, Map<String, Map<String, Object>>> rows) {
            details = rows;
            return this;
        }

        public Builder views(Function<List<String>, Map<String, Long>> counts) {
            views = counts;
            return this;
        }

        public BoardDefinition build() {
            return new BoardDefinition(this);
        }
    }
}
