package io.github.rankcache.view.internal;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.exceptions.ExceptionUtil;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.Dialect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/** A counter's database: statements with a time limit, transactions, and what its errors mean. */
final class Sql {
    /** MySQL's and MariaDB's codes for text that a column's character set cannot hold. */
    private static final Set<Integer> BAD_TEXT = Set.of(1267, 1270, 1271, 1366, 3854, 3988);

    private static final String H2_UNKNOWN_SCHEMA = "90079";

    private final Database database;
    private final Duration limit;
    private final TransactionOperations transactions;
    private volatile @Nullable JdbcTemplate jdbc;

    /** {@code limit} is how long a statement waits, for example for rows that a paused node has locked. */
    Sql(Database database, Duration limit) {
        this.database = database;
        this.limit = limit;
        this.transactions = new TransactionTemplate(new DataSourceTransactionManager(database.dataSource()));
    }

    Database database() {
        return database;
    }

    JdbcTemplate jdbc() {
        JdbcTemplate known = jdbc;
        if (known == null) {
            known = new JdbcTemplate(database.dataSource());
            // H2 would keep the limit for whoever borrows the connection next.
            if (database.dialect() != Dialect.H2) {
                known.setQueryTimeout(Math.toIntExact(Math.min(limit.toSeconds() + 1, 3600)));
            }
            jdbc = known;
        }
        return known;
    }

    <T> T inTransaction(Supplier<T> work) {
        return requireNonNull(transactions.execute(status -> work.get()));
    }

    /** Has PostgreSQL end the current transaction if this node stalls in it, which frees the rows it has locked. */
    void limitIdleTime() {
        if (database.dialect() == Dialect.POSTGRESQL) {
            jdbc().execute("set local idle_in_transaction_session_timeout = " + jdbc().getQueryTimeout() * 1000);
        }
    }

    /** Tells whether a table, schema or column does not exist, or is closed to us. */
    static boolean isUnknownName(Throwable failure) {
        return has(
                failure,
                e -> state(e).startsWith("42") || state(e).startsWith("3F") || state(e).equals(H2_UNKNOWN_SCHEMA));
    }

    /** Tells whether the database refused a value, rather than the statement. */
    static boolean isBadValue(Throwable failure) {
        return has(failure, e -> state(e).startsWith("22") || BAD_TEXT.contains(e.getErrorCode()));
    }

    static String reason(Throwable failure) {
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
