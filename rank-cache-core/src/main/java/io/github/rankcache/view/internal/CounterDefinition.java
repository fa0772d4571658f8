package io.github.rankcache.view.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.view.ViewStore;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one counter.
 *
 * @param dataSource holds the table, and the bookkeeping for a table or a store
 * @param boards the points that a counted view adds to each board
 */
public record CounterDefinition(
        String name,
        @Nullable String table,
        String idColumn,
        String countColumn,
        @Nullable ViewStore store,
        @Nullable DataSource dataSource,
        boolean createTable,
        Duration syncInterval,
        @Nullable Duration oncePer,
        boolean uniqueVisitors,
        Map<String, Double> boards) {
    public static final String DEFAULT_ID_COLUMN = "id";
    public static final String DEFAULT_COUNT_COLUMN = "view_count";
    public static final Duration DEFAULT_SYNC_INTERVAL = Duration.ofSeconds(10);

    private static final double MAX_POINTS = 1e6;

    public CounterDefinition {
        String prefix = "rankcache.views." + name;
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
        boards = Map.copyOf(boards);
    }

    private static void checkTable(
            String prefix, String table, @Nullable ViewStore store, @Nullable DataSource dataSource) {
        SqlName.table(prefix + ".table", table);
        if (store != null) {
            throw new InvalidSettingException(
                    prefix + ".table", Names.quote(table) + " is set together with store.", "Remove one of the two.");
        }
        if (dataSource == null) {
            throw new InvalidSettingException(
                    prefix + ".table",
                    Names.quote(table) + " needs a database, and there is no DataSource to use.",
                    "Configure spring.datasource, or name a DataSource bean in " + prefix + ".data-source.");
        }
    }

    private static void checkUnused(String property, String column, String fallback) {
        if (!column.equals(fallback)) {
            throw new InvalidSettingException(
                    property, Names.quote(column) + " is set without a table.", "Set table too, or remove it.");
        }
    }

    public static Builder named(String name) {
        return new Builder(name);
    }

    /** Returns the full name of one of its properties. */
    public String property(String key) {
        return "rankcache.views." + name + "." + key;
    }

    /** Collects settings over the defaults. */
    public static final class Builder {
        private final String name;
        private final Map<String, Double> boards = new LinkedHashMap<>();
        private @Nullable String table;
        private String idColumn = DEFAULT_ID_COLUMN;
        private String countColumn = DEFAULT_COUNT_COLUMN;
        private @Nullable ViewStore store;
        private @Nullable DataSource dataSource;
        private boolean createTable = true;
        private Duration syncInterval = DEFAULT_SYNC_INTERVAL;
        private @Nullable Duration oncePer;
        private boolean uniqueVisitors;

        private Builder(String name) {
            this.name = name;
        }

        public Builder table(@Nullable String table) {
            this.table = table;
            return this;
        }

        public Builder idColumn(String idColumn) {
            this.idColumn = idColumn;
            return this;
        }

        public Builder countColumn(String countColumn) {
            this.countColumn = countColumn;
            return this;
        }

        public Builder store(@Nullable ViewStore store) {
            this.store = store;
            return this;
        }

        public Builder dataSource(@Nullable DataSource dataSource) {
            this.dataSource = dataSource;
            return this;
        }

        public Builder createTable(boolean createTable) {
            this.createTable = createTable;
            return this;
        }

        public Builder syncInterval(Duration syncInterval) {
            this.syncInterval = syncInterval;
            return this;
        }

        public Builder oncePer(@Nullable Duration oncePer) {
            this.oncePer = oncePer;
            return this;
        }

        public Builder uniqueVisitors(boolean uniqueVisitors) {
            this.uniqueVisitors = uniqueVisitors;
            return this;
        }

        public Builder board(String board, double points) {
            boards.put(board, points);
            return this;
        }

        public CounterDefinition build() {
            return new CounterDefinition(
                    name,
                    table,
                    idColumn,
                    countColumn,
                    store,
                    dataSource,
                    createTable,
                    syncInterval,
                    oncePer,
                    uniqueVisitors,
                    boards);
        }
    }
}
