package io.github.rankcache.rank.internal.source;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.IdColumn;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.sql.TimeColumn;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * A query from a board's settings. An error that no retry can mend is reported as a wrong setting.
 *
 * @param fix says which columns the query must select
 */
record BoardQuery(Database database, String sql, String property, String fix) {
    private static final int FETCH_SIZE = 2000;

    /** How PostgreSQL and H2 refuse to compare a number with a time stamp. */
    private static final Set<String> NOT_COMPARABLE = Set.of("42883", "22P02", "90110", "22018");

    interface RowsReader<T> {
        T read(ResultSet rows) throws SQLException;
    }

    /** A column of ids or scopes. A blank value is read as null. */
    record TextColumn(int index, IdColumn column) {
        @Nullable
        String read(ResultSet row) throws SQLException {
            String text = column.read(row, index);
            return text == null || text.isBlank() ? null : text;
        }
    }

    /** Reads at most one row. */
    <T> T check(StopToken stop, Map<String, ?> parameters, RowsReader<T> reader) {
        return read(stop, sql, parameters, 1, () -> {}, reader);
    }

    /** Runs the query, or a statement that wraps it. A {@code maxRows} of 0 reads all rows. */
    <T> T read(
            StopToken stop,
            String statement,
            Map<String, ?> parameters,
            int maxRows,
            Runnable queryStarts,
            RowsReader<T> reader) {
        try {
            return database.stream(stop, connection -> {
                queryStarts.run();
                try {
                    return connection.query(statement, parameters, maxRows, FETCH_SIZE, reader::read);
                } catch (SQLException e) {
                    String state = String.valueOf(e.getSQLState());
                    // Class 42 is the standard's "syntax error or access rule violation".
                    if (state.startsWith("42")
                            || (maxRows == 1 && (SqlErrors.isPermanent(e) || NOT_COMPARABLE.contains(state)))) {
                        String advice = NOT_COMPARABLE.contains(state) && !parameters.isEmpty()
                                ? " " + TimeColumn.epochAdvice(database.dialect())
                                : "";
                        throw new InvalidSettingException(
                                property, "the database refused it: " + e.getMessage(), fix + advice);
                    }
                    throw e;
                }
            });
        } catch (InvalidDataAccessApiUsageException e) {
            throw new InvalidSettingException(property, e.getMessage() + ".", fix);
        }
    }

    TextColumn text(ResultSetMetaData meta, int index) throws SQLException {
        return new TextColumn(index, IdColumn.of(meta, index, database.dialect()));
    }

    int required(ResultSetMetaData meta, String label) throws SQLException {
        int column = find(meta, label);
        if (column == 0) {
            throw new InvalidSettingException(property, "it gives no column " + label + ".", fix);
        }
        return column;
    }

    /** Returns a column's index, whatever its case and underscores, or 0 if there is none. */
    static int find(ResultSetMetaData meta, String label) throws SQLException {
        for (int column = 1; column <= meta.getColumnCount(); column++) {
            if (meta.getColumnLabel(column).replace("_", "").equalsIgnoreCase(label.replace("_", ""))) {
                return column;
            }
        }
        return 0;
    }
}
