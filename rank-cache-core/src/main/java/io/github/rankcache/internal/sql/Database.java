package io.github.rankcache.internal.sql;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.transaction.Loan;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One of the host's data sources. Creating it does no I/O.
 *
 * <p>Read/write splitters send a statement to the primary if it is in a read-write transaction. Some see that on the
 * connection and some on the thread, so everything here shows it in both ways.
 */
public final class Database {
    private static final Log log = LogFactory.getLog(Database.class);

    private final DataSource dataSource;
    private final ConnectionLimit limit;
    private final DataSourceTransactionManager transactions;
    private volatile @Nullable Dialect dialect;
    private volatile boolean behindFirewall;

    /** Work that reads one or more large results. */
    public interface StreamWork<T> {
        T read(StreamingConnection connection) throws SQLException;
    }

    public Database(DataSource dataSource, int maxConnections, Duration timeout) {
        this.dataSource = dataSource;
        this.limit = new ConnectionLimit(maxConnections, timeout, () -> HostTransaction.holdsConnection(dataSource));
        this.transactions = new DataSourceTransactionManager(dataSource);
    }

    public DataSource dataSource() {
        return dataSource;
    }

    /** Everything that takes a connection, but for {@link #stream}, must be run through this. */
    public ConnectionLimit limit() {
        return limit;
    }

    public Dialect dialect() {
        Dialect known = dialect;
        return known != null
                ? known
                : limit.forCaller(() -> requireNonNull(
                        new JdbcTemplate(dataSource).execute((ConnectionCallback<Dialect>) this::dialect)));
    }

    private Dialect dialect(Connection connection) throws SQLException {
        Dialect known = dialect;
        if (known == null) {
            known = Dialect.of(connection.getMetaData());
            dialect = known;
        }
        return known;
    }

    /** Returns the database and schema that unqualified tables are in. A pooler's alias is not its name. */
    public String name() {
        ConnectionCallback<String> name = connection -> dialect(connection) == Dialect.POSTGRESQL
                ? requireNonNull(new JdbcTemplate(dataSource)
                        .queryForObject("select concat_ws('.', current_database(), current_schema())", String.class))
                : Stream.of(connection.getCatalog(), connection.getSchema())
                        .filter(part -> part != null && !part.equals("def"))
                        .collect(Collectors.joining("."));
        return limit.forCaller(() -> readCurrent(() -> requireNonNull(new JdbcTemplate(dataSource).execute(name))));
    }

    /** Reads from the primary, in a transaction that is rolled back; or on the connection that this thread has. */
    public <T> T readCurrent(Supplier<T> work) {
        if (HostTransaction.holdsConnection(dataSource)) {
            return work.get();
        }
        return requireNonNull(new TransactionTemplate(transactions).execute(status -> {
            status.setRollbackOnly();
            return work.get();
        }));
    }

    /**
     * Writes in a new transaction, which commits whatever the pool's auto-commit is. If the work is abandoned, its
     * connection is aborted, which frees its locks.
     *
     * @param isolation {@link TransactionDefinition}'s default level, READ COMMITTED or REPEATABLE READ
     */
    public <T> T write(StopToken token, int isolation, Supplier<T> work) {
        if (Loan.covers(dataSource)) {
            return inSavepoint(connection -> work.get());
        }
        TransactionTemplate template = new TransactionTemplate(transactions);
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        if (isolation == TransactionDefinition.ISOLATION_DEFAULT || dialect() == Dialect.H2) {
            template.setIsolationLevel(isolation);
            return requireNonNull(template.execute(status -> abortIfAbandoned(token, work)));
        }
        ConnectionCallback<Boolean> begin = connection -> {
            beginAt(
                    connection,
                    isolation == Connection.TRANSACTION_READ_COMMITTED ? "read committed" : "repeatable read");
            return true;
        };
        return requireNonNull(template.execute(status -> abortIfAbandoned(token, () -> {
            new JdbcTemplate(dataSource).execute(begin);
            return work.get();
        })));
    }

    /**
     * Sets the isolation level for one transaction. The drivers set it for the session, which behind a pooler reaches
     * other clients. H2 has only the session's level, and no pooler.
     */
    private void beginAt(Connection connection, String level) throws SQLException {
        Dialect kind = dialect(connection);
        try (Statement statement = connection.createStatement()) {
            try {
                if (!behindFirewall) {
                    statement.execute("set transaction isolation level " + level);
                }
            } catch (SQLException e) {
                // Druid's SQL firewall refuses that statement, with no state.
                if (e.getSQLState() != null || !kind.isMySqlFamily()) {
                    throw e;
                }
                behindFirewall = true;
            }
            if (behindFirewall) {
                // With @@ and no scope, this too holds for the next transaction only.
                statement.execute("set @@" + (kind == Dialect.MYSQL ? "transaction" : "tx") + "_isolation = '"
                        + level.replace(' ', '-') + "'");
            }
            if (kind.isMySqlFamily()) {
                // If our work failed before it had begun a transaction, the host's next one would get the level.
                statement.execute("start transaction");
            }
        }
    }

    /**
     * Runs work in this thread's open transaction. If it is abandoned, the connection is aborted, which frees its
     * locks.
     */
    public <T> T abortIfAbandoned(StopToken token, Supplier<T> work) {
        Connection connection = DataSourceUtils.getConnection(dataSource);
        Connection target = DataSourceUtils.getTargetConnection(connection);
        Runnable unregister = token.onAbandon(() -> abort(target));
        try {
            return work.get();
        } finally {
            unregister.run();
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    /**
     * Waits for a stream's turn, and reads on a connection that is not bound to the thread: MySQL allows no other
     * statement on it while rows are being read.
     */
    public <T> T stream(StopToken token, StreamWork<T> work) {
        return stream(token, false, work);
    }

    /** As {@link #stream}, with all queries reading one snapshot. */
    public <T> T streamSnapshot(StopToken token, StreamWork<T> work) {
        return stream(token, true, work);
    }

    private <T> T stream(StopToken token, boolean snapshot, StreamWork<T> work) {
        return limit.forStream(token, () -> {
            if (Loan.covers(dataSource)) {
                return inSavepoint(lent -> work.read(new StreamingConnection(lent, dialect(lent), false)));
            }
            try (Borrowed borrowed = new Borrowed()) {
                Connection connection = borrowed.begin(snapshot);
                Runnable unregister = token.onAbandon(() -> abort(connection));
                try {
                    return work.read(new StreamingConnection(connection, dialect(connection), true));
                } finally {
                    unregister.run();
                }
            } catch (SQLException e) {
                throw new SourceUnavailableException("A query failed: " + e.getMessage(), e);
            }
        });
    }

    /** Stands in for a transaction of our own inside a test's, which must go on if the work fails. */
    private <T> T inSavepoint(ConnectionCallback<T> work) {
        return requireNonNull(new JdbcTemplate(dataSource).execute((Connection connection) -> {
            Savepoint savepoint = connection.setSavepoint();
            try {
                return work.doInConnection(connection);
            } catch (SQLException | RuntimeException e) {
                connection.rollback(savepoint);
                throw e;
            }
        }));
    }

    /** Closes a connection that another thread hangs on, which ends its transaction. */
    private static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort a connection", e);
        }
    }

    /** A connection that goes back to the pool as it came. */
    private final class Borrowed implements AutoCloseable {
        private @Nullable Connection connection;
        private @Nullable Integer isolationBefore;
        private boolean autoCommitBefore;

        Connection begin(boolean snapshot) throws SQLException {
            boolean active = TransactionSynchronizationManager.isActualTransactionActive();
            boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
            TransactionSynchronizationManager.setActualTransactionActive(true);
            TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
            try {
                Connection opened = dataSource.getConnection();
                connection = opened;
                // PostgreSQL also needs a transaction to stream.
                autoCommitBefore = opened.getAutoCommit();
                opened.setAutoCommit(false);
                // A lazy proxy chooses its server at the first call that needs one.
                opened.getMetaData();
                if (snapshot) {
                    beginSnapshot(opened);
                }
                return opened;
            } finally {
                TransactionSynchronizationManager.setActualTransactionActive(active);
                TransactionSynchronizationManager.setCurrentTransactionReadOnly(readOnly);
            }
        }

        private void beginSnapshot(Connection opened) throws SQLException {
            if (dialect(opened) == Dialect.H2) {
                isolationBefore = opened.getTransactionIsolation();
                // At REPEATABLE READ, H2 takes a table's snapshot only when it is first read.
                opened.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            } else {
                beginAt(opened, "repeatable read");
            }
        }

        @Override
        public void close() throws SQLException {
            try (Connection opened = connection) {
                if (opened != null && !opened.isClosed()) {
                    opened.rollback();
                    opened.setAutoCommit(autoCommitBefore);
                    if (isolationBefore != null) {
                        opened.setTransactionIsolation(isolationBefore);
                    }
                }
            }
        }
    }
}
