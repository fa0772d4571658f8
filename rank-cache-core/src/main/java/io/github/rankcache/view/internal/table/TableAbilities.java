package io.github.rankcache.view.internal.table;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.sql.SqlName;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.view.internal.definition.CounterDefinition;
import io.github.rankcache.view.internal.source.CountTable;
import io.github.rankcache.view.internal.source.CounterSql;
import io.github.rankcache.view.internal.source.TableSchema;
import io.github.rankcache.view.internal.source.TableStore;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/**
 * What a sync can rely on in one table. Finding out warns of each promise that the table or its server cannot keep.
 *
 * @param lockClause ends the query that locks rows; empty if the server has no such clause
 * @param isolation the isolation level of a sync's transactions
 * @param rollsBack whether an update is undone by a rollback
 * @param plainUpdate whether rows can be updated without locking them first. Only PostgreSQL has both a lock time-out
 *     of milliseconds for one transaction, and an update that returns its rows.
 */
record TableAbilities(String lockClause, int isolation, boolean rollsBack, boolean plainUpdate) {

    private static final Log log = LogFactory.getLog(TableAbilities.class);
    private static final SqlName LEDGER = new SqlName(List.of("rankcache_sync"));

    boolean skipsLocked() {
        return lockClause.endsWith("skip locked");
    }

    static TableAbilities find(CounterDefinition definition, TableStore store, CounterSql sql, StopToken token) {
        CountTable table = store.table();
        String subject = definition.property("table") + ": " + Text.quote(definition.table());
        String lockClause = lockClause(table, sql, token);
        if (table.dialect() == Dialect.OTHER) {
            log.warn(subject
                    + " is in a database that rank-cache is not tested with. Use PostgreSQL, MySQL, MariaDB or H2.");
            return new TableAbilities(lockClause, TransactionDefinition.ISOLATION_DEFAULT, true, false);
        }
        if (!lockClause.contains("skip locked") && !lockClause.contains("nowait")) {
            log.warn(
                    subject
                            + " cannot be locked with skip locked, so a sync may wait for a transaction of the application's,"
                            + " or deadlock with it. That needs MySQL 8, MariaDB 10.3 or H2 2.2, and a table rather than a view.");
        }
        int isolation = isolation(sql);
        return sql.inspect(connection -> {
            TableSchema schema = store.schema(connection);
            boolean unique = schema.uniqueKeys().contains(Set.of(table.id().name()));
            if (!unique) {
                log.warn(subject + " has no unique index on " + table.id().quoted()
                        + " alone. A view is added to every row with"
                        + " that id, and without any index each sync scans the table. Add a unique index.");
            }
            warnOfEngine("rankcache_sync", new TableSchema(connection, table.dialect(), LEDGER));
            return new TableAbilities(
                    lockClause,
                    isolation,
                    !warnOfEngine(subject, schema),
                    unique && table.dialect() == Dialect.POSTGRESQL);
        });
    }

    private static boolean warnOfEngine(String subject, TableSchema schema) throws SQLException {
        Optional<String> engine = schema.engineWithoutTransactions();
        engine.ifPresent(
                name -> log.warn(subject + " uses " + name + ", which has no transactions, so views can be miscounted"
                        + " when a sync is interrupted. Run: alter table " + schema.name() + " engine = InnoDB"));
        return engine.isPresent();
    }

    /** Tries the clauses from best to worst, since a version number says little about forks, proxies and views. */
    private static String lockClause(CountTable table, CounterSql sql, StopToken token) {
        // PostgreSQL's plain "for update" would also block inserts of rows that refer to ours.
        String lock = table.dialect() == Dialect.POSTGRESQL ? " for no key update" : " for update";
        for (String clause : List.of(lock + " skip locked", lock + " nowait", lock)) {
            try {
                String query = "select " + table.id().quoted() + " from " + table.name() + " where 1 = 0" + clause;
                sql.write(
                        token,
                        () -> requireNonNull(
                                sql.jdbc().execute(query, (PreparedStatement statement) -> statement.execute())));
                return clause;
            } catch (DataAccessException e) {
                if (SqlErrors.isOutage(e) || !(SqlErrors.isPermanent(e) || table.dialect() == Dialect.OTHER)) {
                    throw e;
                }
            }
        }
        return "";
    }

    /**
     * Returns READ COMMITTED, since MySQL would otherwise lock the gap where a made-up id belongs, and block inserts. A
     * server that logs statements refuses writes at that level.
     */
    private static int isolation(CounterSql sql) {
        if (sql.dialect() == Dialect.POSTGRESQL) {
            // CounterSql.limitTransaction sets it.
            return TransactionDefinition.ISOLATION_DEFAULT;
        }
        boolean logsStatements = sql.dialect().isMySqlFamily()
                && sql.read(() -> sql.jdbc()
                                .query("show variables like 'binlog_format'", (row, index) -> row.getString(2)))
                        .contains("STATEMENT");
        return logsStatements
                ? TransactionDefinition.ISOLATION_REPEATABLE_READ
                : TransactionDefinition.ISOLATION_READ_COMMITTED;
    }
}
