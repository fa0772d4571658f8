package io.github.rankcache.internal.sql;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.support.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.namedparam.ParsedSql;

/** A connection to the primary, in one transaction that is rolled back, whose queries are read in constant memory. */
public final class StreamingConnection {
    private static final int FETCH_SIZE = 1000;

    private final Connection connection;
    private final Dialect dialect;
    private final boolean exclusive;

    /** Unless it is {@code exclusive}, other statements may run while rows are read, and MySQL cannot stream. */
    StreamingConnection(Connection connection, Dialect dialect, boolean exclusive) {
        this.exclusive = exclusive;
        this.connection = connection;
        this.dialect = dialect;
    }

    /** Reads a query's rows. The query may use {@code :name} for any of the parameters. */
    public <T> T query(String sql, Map<String, ?> parameters, ResultSetExtractor<T> reader) throws SQLException {
        return query(sql, parameters, 0, FETCH_SIZE, reader);
    }

    /** Reads at most {@code maxRows} rows (0 for all), of which the driver holds {@code fetchSize} at a time. */
    public <T> T query(String sql, Map<String, ?> parameters, int maxRows, int fetchSize, ResultSetExtractor<T> reader)
            throws SQLException {
        // MariaDB's driver would run it, and no rollback undoes a truncate.
        if (QueryText.writes(sql, dialect)) {
            throw new InvalidDataAccessApiUsageException(Text.quote(sql) + " is not a select");
        }
        String text = QueryText.forJdbc(sql, dialect);
        ParsedSql parsed = NamedParameterUtils.parseSqlStatement(text);
        MapSqlParameterSource source = new MapSqlParameterSource(parameters);
        String plain = parameters.isEmpty() ? text : NamedParameterUtils.substituteNamedParameters(parsed, source);
        @Nullable
        Object[] values =
                parameters.isEmpty() ? new Object[0] : NamedParameterUtils.buildValueArray(parsed, source, null);
        if (Arrays.asList(values).contains(null)) {
            throw new InvalidDataAccessApiUsageException("It has a ? that nothing fills");
        }
        try (PreparedStatement statement =
                connection.prepareStatement(plain, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY)) {
            if (exclusive) {
                setFetchSize(statement, fetchSize);
            }
            statement.setMaxRows(maxRows);
            new ArgumentPreparedStatementSetter(values).setValues(statement);
            try (ResultSet rows = statement.executeQuery()) {
                return requireNonNull(reader.extractData(rows));
            }
        }
    }

    /**
     * MySQL's own driver streams only with {@code Integer.MIN_VALUE}, which MariaDB's refuses. Trying it also works
     * through a wrapper that hides the driver's name.
     */
    private void setFetchSize(PreparedStatement statement, int fetchSize) throws SQLException {
        try {
            statement.setFetchSize(dialect.isMySqlFamily() ? Integer.MIN_VALUE : fetchSize);
        } catch (SQLException refused) {
            statement.setFetchSize(fetchSize);
        }
    }
}
