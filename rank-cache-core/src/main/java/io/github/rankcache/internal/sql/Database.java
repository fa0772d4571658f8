package io.github.rankcache.internal.sql;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.namedparam.ParsedSql;

/** One of the host's data sources. Creating it does no I/O. */
public final class Database {
    private static final int FETCH_SIZE = 1000;

    /** Well below the ten connections that a pool has by default. */
    private static final int CALLERS_AT_ONCE = 4;

    private final DataSource dataSource;
    private final Duration timeout;
    private final Semaphore callers = new Semaphore(CALLERS_AT_ONCE, true);
    private volatile @Nullable Dialect dialect;

    public Database(DataSource dataSource, Duration timeout) {
        this.dataSource = dataSource;
        this.timeout = timeout;
    }

    public DataSource dataSource() {
        return dataSource;
    }

    public Dialect dialect() {
        Dialect known = dialect;
        if (known == null) {
            known = requireNonNull(new JdbcTemplate(dataSource)
                    .execute((ConnectionCallback<Dialect>) connection -> Dialect.of(connection.getMetaData())));
            dialect = known;
        }
        return known;
    }

    /**
     * Runs a query on behalf of a caller, a few at a time, so that misses and fallbacks cannot take the host's whole
     * pool.
     */
    public <T> T forCaller(Supplier<T> query) {
        try {
            if (!callers.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new RankCacheException("The database is busy: no turn within rankcache.timeout");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RankCacheException("Interrupted while waiting for the database", e);
        }
        try {
            return query.get();
        } finally {
            callers.release();
        }
    }

    /**
     * Reads a query's rows in constant memory, on a connection of its own. The query may use {@code :name} for any of
     * the parameters.
     */
    public <T> T stream(String sql, Map<String, ?> parameters, ResultSetExtractor<T> reader) {
        return stream(sql, parameters, 0, reader);
    }

    /** As above, for at most {@code maxRows} rows; 0 for all. */
    public <T> T stream(String sql, Map<String, ?> parameters, int maxRows, ResultSetExtractor<T> reader) {
        ParsedSql parsed = NamedParameterUtils.parseSqlStatement(sql);
        MapSqlParameterSource source = new MapSqlParameterSource(parameters);
        String plain = parameters.isEmpty() ? sql : NamedParameterUtils.substituteNamedParameters(parsed, source);
        @Nullable
        Object[] values =
                parameters.isEmpty() ? new Object[0] : NamedParameterUtils.buildValueArray(parsed, source, null);
        if (Arrays.asList(values).contains(null)) {
            throw new InvalidDataAccessApiUsageException("It has a ? that nothing fills");
        }
        try (Connection connection = dataSource.getConnection()) {
            // PostgreSQL streams only inside a transaction.
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            try (PreparedStatement statement =
                    connection.prepareStatement(plain, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY)) {
                // MySQL's own driver streams only with this value, which the others refuse.
                statement.setFetchSize(
                        connection.getMetaData().getDriverName().startsWith("MySQL") ? Integer.MIN_VALUE : FETCH_SIZE);
                statement.setMaxRows(maxRows);
                new ArgumentPreparedStatementSetter(values).setValues(statement);
                try (ResultSet rows = statement.executeQuery()) {
                    return requireNonNull(reader.extractData(rows));
                }
            } finally {
                if (!connection.isClosed()) {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit);
                }
            }
        } catch (SQLException e) {
            throw new RankCacheException("A query failed: " + e.getMessage(), e);
        }
    }
}
