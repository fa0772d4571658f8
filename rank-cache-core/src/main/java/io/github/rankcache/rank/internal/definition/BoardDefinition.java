package io.github.rankcache.rank.internal.definition;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.settings.Schedule;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.rank.internal.window.Window;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One board's settings, checked.
 *
 * @param rebuild null if it is not set, which is {@code auto} unless that would take points from an upgraded board
 * @param counts the live counts that join the details, by the name of their field
 * @param localTtl how long {@code top} and {@code page} may repeat an answer; null if they may not
 * @param binder turns an entry's details into an object of the caller's class
 */
public record BoardDefinition(
        String name,
        List<Window> windows,
        Score score,
        Ties ties,
        boolean rollUp,
        @Nullable String query,
        @Nullable String hiddenQuery,
        @Nullable DataSource dataSource,
        @Nullable RankSource source,
        @Nullable Schedule rebuild,
        List<ViewFeed> feeds,
        @Nullable String scopeColumn,
        @Nullable DetailsSource details,
        Map<String, CountSource> counts,
        @Nullable Duration localTtl,
        BiFunction<Map<String, Object>, Class<?>, Object> binder) {
    private static final int MAX_WINDOWS = 16;
    private static final Pattern MAY_HAVE_TIME =
            Pattern.compile("event_*time|:since|:until|(select|distinct|[,.])\\s*\\*", Pattern.CASE_INSENSITIVE);

    public BoardDefinition {
        query = query == null ? null : query.strip();
        hiddenQuery = hiddenQuery == null ? null : hiddenQuery.strip();
        scopeColumn = scopeColumn == null ? null : scopeColumn.strip();
        Names.requireValid("rankcache.boards." + name, name);
        if (windows.isEmpty() || windows.size() > MAX_WINDOWS) {
            throw invalid(
                    name,
                    "windows",
                    "there are " + windows.size() + " windows.",
                    "List 1 to " + MAX_WINDOWS + ", such as 7d, all.");
        }
        if (score != Score.SUM && windows.stream().anyMatch(Window.Decay.class::isInstance)) {
            throw invalid(
                    name,
                    "score",
                    score.quoted() + " keeps one value, and a decay window adds values up.",
                    "Use score: sum, or remove the decay window.");
        }
        if (score != Score.SUM && !feeds.isEmpty()) {
            throw invalid(
                    name,
                    "score",
                    score.quoted() + " keeps one value, and views add up.",
                    "Use score: sum, or let views feed another board.");
        }
        if (ties == Ties.FIRST && windows.stream().anyMatch(Window.Decay.class::isInstance)) {
            throw invalid(
                    name,
                    "ties",
                    "\"first\" needs the moment at which a score was reached, and in a decay window scores change all the time.",
                    "Use ties: shared, or remove the decay window.");
        }
        if (ties == Ties.FIRST && !feeds.isEmpty()) {
            throw invalid(
                    name,
                    "ties",
                    "\"first\" needs the exact time of each event, which points from views do not have.",
                    "Use ties: shared, or let views feed another board.");
        }
        if (query != null && source != null) {
            throw invalid(name, "source", "both query and source are set.", "Keep one of them.");
        }
        if (query != null && dataSource == null) {
            throw invalid(
                    name,
                    "query",
                    "there is no DataSource to run it on.",
                    "Define one, or use source with a RankSource bean.");
        }
        if (hiddenQuery != null && dataSource == null) {
            throw invalid(
                    name,
                    "hidden-query",
                    "there is no DataSource to run it on.",
                    "Define one, or remove hidden-query.");
        }
        if (feeds.isEmpty() && scopeColumn != null) {
            throw invalid(
                    name,
                    "scope-column",
                    Text.quote(scopeColumn) + " applies to points from views, and no counter feeds this board.",
                    "Set rankcache.views.<counter>.boards." + name + ", or remove scope-column.");
        }
        if (localTtl != null) {
            InvalidSettingException.requirePositive(property(name, "local-ttl"), localTtl);
        }
        if (rebuild != null
                && !rebuild.isNone()
                && !rebuild.isAuto()
                && query == null
                && source == null
                && (feeds.isEmpty() || !missingDailyTables(feeds).isEmpty())) {
            throw invalid(
                    name,
                    "rebuild",
                    Text.quote(rebuild) + " has nothing to rebuild from.",
                    "Set " + (feeds.isEmpty() ? "query or source" : missingDailyTables(feeds))
                            + ", or remove rebuild.");
        }
    }

    /** Returns the windows of a board that lists none: {@code all} if its query plainly has no time, and else 7d. */
    public static List<String> defaultWindows(@Nullable String query) {
        return List.of(query == null || mayHaveTime(query) ? "7d" : "all");
    }

    public static boolean mayHaveTime(String query) {
        return MAY_HAVE_TIME.matcher(query).find();
    }

    /** Reads a board's {@code windows}, each element of which may also be a comma-separated list. */
    public static List<Window> parseWindows(String name, List<String> windows, DayOfWeek firstDayOfWeek) {
        String fix = "Use a count up to " + Window.MAX_BUCKETS + " and a unit (7d, 24h, 15m), day, week, month,"
                + " yesterday, last-week, last-month, all, or a half-life (decay-6h).";
        return windows.stream()
                .flatMap(text -> Stream.of(text.split(",", -1)))
                .filter(text -> !text.isBlank())
                .map(text -> Window.parse(text)
                        .orElseThrow(
                                () -> invalid(name, "windows", Text.quote(text.strip()) + " is not a window.", fix))
                        .withFirstDayOfWeek(firstDayOfWeek))
                .distinct()
                .toList();
    }

    /** Returns the full name of one of this board's properties. */
    public String property(String key) {
        return property(name, key);
    }

    /** Tells whether the board follows its sources all the time. */
    public boolean isAuto() {
        return rebuild == null || rebuild.isAuto();
    }

    /** Continues the sentence "Board hot ...", for one that an upgrade keeps from following. */
    public String heldByUpgrade() {
        return "does not follow its source, which lacks points that Redis has. To make the board equal to the source, set "
                + property("rebuild") + " to auto or call RankService.rebuild. To keep the points, set it to none";
    }

    public boolean hasEvents() {
        return query != null || source != null;
    }

    /** Tells whether anything can refill the board, if only in part. */
    public boolean hasSource() {
        return hasEvents() || hasViewHistory();
    }

    /** Tells whether views feed the board, and all of them are kept in daily tables. */
    public boolean hasViewHistory() {
        return !feeds.isEmpty() && missingDailyTables().isEmpty();
    }

    /** Names the {@code daily-table} properties that the feeding counters lack; empty if there are none. */
    public String missingDailyTables() {
        return missingDailyTables(feeds);
    }

    private static String missingDailyTables(List<ViewFeed> feeds) {
        return feeds.stream()
                .filter(feed -> feed.dailyTable() == null)
                .map(feed -> "rankcache.views." + feed.counter() + ".daily-table")
                .collect(Collectors.joining(" and "));
    }

    /** Returns how many days of views the windows look back over, today included. {@code all} needs none. */
    public long daysOfHistory() {
        return windows.stream().mapToLong(Window::days).max().orElse(0);
    }

    private static String property(String name, String key) {
        return "rankcache.boards." + name + "." + key;
    }

    private static InvalidSettingException invalid(String name, String key, String problem, String fix) {
        return new InvalidSettingException(property(name, key), problem, fix);
    }
}
