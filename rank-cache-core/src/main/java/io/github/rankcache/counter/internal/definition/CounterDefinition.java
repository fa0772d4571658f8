package io.github.rankcache.counter.internal.definition;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.sql.SqlName;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.view.ViewStore;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one counter.
 *
 * @param countsViews whether it is one of {@code rankcache.views}
 * @param dataSource holds the table, and the bookkeeping for a table or a store
 * @param boards the points that a counted view adds to each board
 * @param scopeColumns the column that names a row's scope, for those of the boards that have one
 */
public record CounterDefinition(
        String name,
        boolean countsViews,
        @Nullable String table,
        String idColumn,
        String countColumn,
        @Nullable String query,
        @Nullable ViewStore store,
        @Nullable DataSource dataSource,
        boolean createTable,
        Duration syncInterval,
        @Nullable Duration oncePer,
        boolean uniqueVisitors,
        @Nullable String dailyTable,
        @Nullable Duration dailyRetention,
        Map<String, Double> boards,
        Map<String, String> scopeColumns) {
    public static final String DEFAULT_ID_COLUMN = "id";
    public static final String DEFAULT_COUNT_COLUMN = "view_count";

    private static final double MAX_POINTS = 1e6;

    public CounterDefinition {
        String prefix = entry(countsViews, name);
        Names.requireValid(prefix, name);
        InvalidSettingException.requirePositive(prefix + ".sync-interval", syncInterval);
        if (oncePer != null) {
            InvalidSettingException.requirePositive(prefix + ".once-per", oncePer);
        }
        if (table != null) {
            checkTable(prefix, table, store, dataSource);
            SqlName.column(prefix + ".id-column", idColumn);
            SqlName.column(prefix + ".count-column", countColumn);
        } else {
            InvalidSettingException.refuseWithout("table", prefix + ".query", query);
            checkUnused(prefix + ".id-column", idColumn, DEFAULT_ID_COLUMN);
            checkUnused(prefix + ".count-column", countColumn, DEFAULT_COUNT_COLUMN);
        }
        boards.forEach((board, points) -> {
            if (Double.isNaN(points) || points == 0 || Math.abs(points) > MAX_POINTS) {
                throw new InvalidSettingException(
                        prefix + ".boards." + board,
                        points + " is out of range.",
                        "Give the points for one view, such as 1 or 0.1: not 0, and at most a million.");
            }
        });
        checkDaily(prefix, table, dailyTable, dailyRetention);
        scopeColumns.forEach((board, column) -> {
            SqlName.column(scopeProperty(board), column);
            if (table == null) {
                throw new InvalidSettingException(
                        scopeProperty(board),
                        Text.quote(column) + " needs a table to be read from, and counter " + name + " has none.",
                        "Set " + prefix + ".table, or remove scope-column.");
            }
        });
        boards = Map.copyOf(boards);
        scopeColumns = Map.copyOf(scopeColumns);
    }

    public static String scopeProperty(String board) {
        return "rankcache.boards." + board + ".scope-column";
    }

    private static void checkDaily(
            String prefix, @Nullable String table, @Nullable String dailyTable, @Nullable Duration retention) {
        if (table == null) {
            InvalidSettingException.refuseWithout("table", prefix + ".daily-table", dailyTable);
        }
        if (dailyTable == null) {
            InvalidSettingException.refuseWithout(
                    "daily-table", prefix + ".daily-retention", retention == null ? null : retention.toDays() + "d");
        } else {
            SqlName.table(prefix + ".daily-table", dailyTable);
            if (table != null && dailyTable.strip().equalsIgnoreCase(table.strip())) {
                throw new InvalidSettingException(
                        prefix + ".daily-table",
                        Text.quote(dailyTable) + " is the counter's own table.",
                        "Name a new table for the days.");
            }
        }
        if (retention != null && (retention.toDays() < 1 || !retention.equals(Duration.ofDays(retention.toDays())))) {
            throw new InvalidSettingException(
                    prefix + ".daily-retention",
                    Text.quote(retention) + " is not a whole number of days.",
                    "Use days, such as 90d, or none.");
        }
    }

    private static void checkTable(
            String prefix, String table, @Nullable ViewStore store, @Nullable DataSource dataSource) {
        SqlName.table(prefix + ".table", table);
        if (store != null) {
            throw new InvalidSettingException(
                    prefix + ".table", Text.quote(table) + " is set together with store.", "Remove one of the two.");
        }
        if (dataSource == null) {
            throw new InvalidSettingException(
                    prefix + ".table",
                    Text.quote(table) + " needs a database, and there is no DataSource to use.",
                    "Configure spring.datasource, or name a DataSource bean in " + prefix + ".data-source.");
        }
    }

    private static void checkUnused(String property, String column, String fallback) {
        if (!column.equals(fallback)) {
            throw new InvalidSettingException(
                    property, Text.quote(column) + " is set without a table.", "Set table too, or remove it.");
        }
    }

    /** A table without a schema is taken to be in the other's. */
    public boolean hasColumnOf(CounterDefinition other) {
        return table != null
                && other.table != null
                && SqlName.table("", table).mayBe(SqlName.table("", other.table))
                && SqlName.column("", countColumn).mayBe(SqlName.column("", other.countColumn))
                && Objects.equals(dataSource, other.dataSource);
    }

    public boolean hasStore() {
        return table != null || store != null;
    }

    /** Without a store or boards, a sync has nothing to do. */
    public boolean syncs() {
        return hasStore() || !boards.isEmpty();
    }

    /** Returns the full name of one of its properties. */
    public String property(String key) {
        return entry(countsViews, name) + "." + key;
    }

    /** Returns the property that holds a counter's settings. */
    public static String entry(boolean countsViews, String name) {
        return (countsViews ? "rankcache.views." : "rankcache.counters.") + name;
    }
}
