package io.github.rankcache.view.internal.source;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.exceptions.ExceptionUtil;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionDefinition;

/** A counter's database: statements with a time limit, transactions, and what its errors mean. */
public final class CounterSql {

    /** MySQL's and MariaDB's codes for text that a column's character set cannot hold. */
    private static final Set<Integer> BAD_TEXT = Set.of(1267, 1270, 1271, 1366, 3854, 3988);

    /** Their codes for a lock that was not granted, and for a statement that ran out of time. */
    private static final Set<Integer> MYSQL_LOCKED = Set.of(1205, 1317, 1969, 3572);

    /** The states for the same on PostgreSQL and H2, and for a deadlock. */
    private static final Set<String> LOCKED = Set.of("55P03", "57014", "HYT00", "40001", "40P01");

    private static final String H2_UNKNOWN_SCHEMA = "90079";

    private final Database database;
    private final int limitSeconds;

    /** {@code limit} is how long a statement waits, for example for rows that a paused node has locked. */
    public CounterSql(Database database, Duration limit) {
        this.database = database;
        this.limitSeconds = Math.toIntExact(Math.min(limit.toSeconds() + 1, 3600));
    }

    public Database database() {
        return database;
    }

    public Dialect dialect() {
        return database.dialect();
    }

    public JdbcTemplate jdbc() {
        return jdbc(limitSeconds);
    }

    /**
     * For statements that run while we hold locks on the host's rows. They get a second, the least that JDBC allows.
     */
    public JdbcTemplate quickJdbc() {
        return jdbc(1);
    }

    private JdbcTemplate jdbc(int timeoutSeconds) {
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        // H2 would keep the limit for whoever borrows the connection next.
        if (dialect() != Dialect.H2) {
            jdbc.setQueryTimeout(timeoutSeconds);
        }
        return jdbc;
    }

    /** Runs one transaction of a sync, on the connection that is kept for syncs. */
    public <T> T write(StopToken token, Supplier<T> work) {
        return write(token, TransactionDefinition.ISOLATION_DEFAULT, work);
    }

    public <T> T write(StopToken token, int isolation, Supplier<T> work) {
        return database.limit().forSync(token, () -> database.write(token, isolation, work));
    }

    /** Reads from the primary, or on the connection that this thread already has. */
    public <T> T read(Supplier<T> work) {
        return database.limit().forCaller(() -> database.readCurrent(work));
    }

    /** Looks at the schema on the primary. */
    public <T> T inspect(ConnectionCallback<T> work) {
        return read(() -> requireNonNull(jdbc().execute(work)));
    }

    /**
     * Runs work in the host's open transaction. If it hangs, the connection is closed, which frees the ledger's row.
     */
    <T> T abortIfAbandoned(StopToken token, Supplier<T> work) {
        Runnable unregister = requireNonNull(jdbc().execute((Connection proxy) -> {
            Connection connection = DataSourceUtils.getTargetConnection(proxy);
            return token.onAbandon(() -> Database.abort(connection));
        }));
        try {
            return work.get();
        } finally {
            unregister.run();
        }
    }

    /**
     * Has PostgreSQL, for the transaction that has just begun and no other: end it if this node stalls in it, give up
     * on a lock after {@code lockMillis}, and report a broken constraint at the statement instead of at the commit. The
     * isolation level is set here too, because the driver would set it for the session.
     */
    public void limitTransaction(int lockMillis) {
        if (dialect() == Dialect.POSTGRESQL) {
            jdbc().execute("set transaction isolation level read committed; set constraints all immediate"
                    + "; set local idle_in_transaction_session_timeout = " + limitSeconds * 1000
                    + "; set local lock_timeout = " + lockMillis);
        }
    }

    /** Tells whether a table, schema or column does not exist, or is closed to us. */
    public static boolean isUnknownName(Throwable failure) {
        return !(failure instanceof DataAccessResourceFailureException)
                && has(
                        failure,
                        e -> state(e).startsWith("42")
                                || state(e).startsWith("3F")
                                || state(e).equals(H2_UNKNOWN_SCHEMA));
    }

    /** Tells whether the database refused a value, rather than the statement. */
    public static boolean isBadValue(Throwable failure) {
        return has(failure, e -> state(e).startsWith("22") || BAD_TEXT.contains(e.getErrorCode()));
    }

    /** Tells whether a statement failed because it would have had to wait. */
    public static boolean isLocked(Throwable failure) {
        return has(
                failure,
                e -> e instanceof SQLTimeoutException
                        || LOCKED.contains(state(e))
                        || MYSQL_LOCKED.contains(e.getErrorCode()));
    }

    public static String reason(Throwable failure) {
        return String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure).getMessage())
                .lines()
                .findFirst()
                .orElse("");
    }

    private static String state(SQLException failure) {
        return String.valueOf(failure.getSQLState());
    }

    private static boolean has(Throwable failure, Predicate<SQLException> test) {
        return ExceptionUtil.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof SQLException e && test.test(e));
    }
}
