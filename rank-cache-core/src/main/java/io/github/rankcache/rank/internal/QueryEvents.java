package io.github.rankcache.rank.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.KeyType;
import io.github.rankcache.rank.RankEvent;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Reads events from a board's {@code query}. */
record QueryEvents(Database database, String sql, ZoneId zone, String property) implements EventSource {
    private static final Log log = LogFactory.getLog(QueryEvents.class);
    private static final String COLUMNS =
            "Select id and event_time, and if needed points and scope; the query may use :since and :until.";
    private static final Set<Integer> TIMES = Set.of(Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE, Types.DATE);

    @Override
    public void read(Instant since, Instant until, Consumer<@Nullable RankEvent> events) {
        read(since, until, 0, events);
    }

    /** Asks for an empty period. A database that cannot be reached is left for a rebuild to report. */
    @Override
    public void check() {
        try {
            read(Instant.EPOCH, Instant.EPOCH, 1, event -> {});
        } catch (RankCacheException e) {
            log.debug("Could not check " + property, e);
        }
    }

    private void read(Instant since, Instant until, int maxRows, Consumer<@Nullable RankEvent> events) {
        try {
            database.stream(
                    sql, Map.of("since", Timestamp.from(since), "until", Timestamp.from(until)), maxRows, rows -> {
                        readRows(rows, events);
                        return true;
                    });
        } catch (InvalidDataAccessApiUsageException e) {
            throw new InvalidSettingException(property, e.getMessage() + ".", COLUMNS);
        } catch (RankCacheException e) {
            // Class 42 is the standard's "syntax error or access rule violation": trying again will not help.
            if (e.getCause() instanceof SQLException refusal
                    && String.valueOf(refusal.getSQLState()).startsWith("42")) {
                throw new InvalidSettingException(
                        property, "the database refused it: " + refusal.getMessage(), COLUMNS);
            }
            throw e;
        }
    }

    private void readRows(ResultSet rows, Consumer<@Nullable RankEvent> events) throws SQLException {
        ResultSetMetaData meta = rows.getMetaData();
        TextColumn id = TextColumn.of(meta, required(meta, "id"));
        int time = required(meta, "event_time");
        if (!TIMES.contains(meta.getColumnType(time))) {
            throw new InvalidSettingException(
                    property,
                    "event_time is of type " + meta.getColumnTypeName(time) + ".",
                    "Select a time stamp or a date as event_time.");
        }
        int points = find(meta, "points");
        TextColumn scope = find(meta, "scope") == 0 ? null : TextColumn.of(meta, find(meta, "scope"));
        boolean dates = meta.getColumnType(time) == Types.DATE;
        while (rows.next()) {
            String idText = id.read(rows);
            Instant at = dates ? startOfDay(rows, time) : instant(rows, time);
            double value = points == 0 ? 1 : rows.getDouble(points);
            boolean usable = !rows.wasNull();
            events.accept(
                    idText == null || at == null || !usable
                            ? null
                            : new RankEvent(idText, value, at, scope == null ? null : scope.read(rows)));
        }
    }

    private @Nullable Instant startOfDay(ResultSet row, int column) throws SQLException {
        LocalDate day = row.getObject(column, LocalDate.class);
        return day == null ? null : day.atStartOfDay(zone).toInstant();
    }

    private static @Nullable Instant instant(ResultSet row, int column) throws SQLException {
        Timestamp at = row.getTimestamp(column);
        return at == null ? null : at.toInstant();
    }

    private int required(ResultSetMetaData meta, String label) throws SQLException {
        int column = find(meta, label);
        if (column == 0) {
            throw new InvalidSettingException(property, "it gives no column " + label + ".", COLUMNS);
        }
        return column;
    }

    private static int find(ResultSetMetaData meta, String label) throws SQLException {
        for (int column = 1; column <= meta.getColumnCount(); column++) {
            if (meta.getColumnLabel(column).replace("_", "").equalsIgnoreCase(label.replace("_", ""))) {
                return column;
            }
        }
        return 0;
    }

    private record TextColumn(int index, KeyType type, boolean padded) {
        static TextColumn of(ResultSetMetaData meta, int index) throws SQLException {
            return new TextColumn(index, KeyType.of(meta, index), meta.getColumnType(index) == Types.CHAR);
        }

        @Nullable
        String read(ResultSet row) throws SQLException {
            String text = type.read(row, index);
            return text == null || text.isBlank() ? null : padded ? text.stripTrailing() : text;
        }
    }
}
