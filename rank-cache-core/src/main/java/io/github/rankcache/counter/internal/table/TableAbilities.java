package io.github.rankcache.counter.internal.table;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.source.CountTable;
import io.github.rankcache.counter.internal.source.CounterSql;
import io.github.rankcache.counter.internal.source.RowSecurity;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.support.Text;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/**
 * What a sync can rely on in one table. Finding out stops start-up if a sync would wait for the host, or miss rows.
 *
 * @param lockClause ends the query that locks rows
 * @param isolation the isolation level of a sync's transactions
 * @param plainUpdate whether rows can be updated without locking them first. Only PostgreSQL has both a lock time-out
 *     of milliseconds for one transaction, and an update that returns its rows.
 * @param entersGaps whether MySQL may make the update of a row wait for a lock on a gap in an index
 */
record TableAbilities(String lockClause, int isolation, boolean plainUpdate, boolean entersGaps) {

    boolean skipsLocked() {
        return lockClause.endsWith("skip locked");
    }

    static TableAbilities find(CounterDefinition definition, TableStore store, CounterSql sql, StopToken token) {
        CountTable table = store.table();
        if (RowSecurity.of(table, sql) == RowSecurity.MAY_HIDE) {
            throw new InvalidSettingException(
                    definition.property("table"),
                    Text.quote(definition.table())
                            + " has row-level security that can hide rows from the sync, which would drop their views.",
                    "Set " + definition.property("data-source")
                            + " to a DataSource whose user sees every row, such as one with bypassrls.");
        }
        String lockClause = lockClause(table, sql, token)
                .orElseThrow(
                        () -> new InvalidSettingException(
                                definition.property("table"),
                                Text.quote(definition.table())
                                        + " is on a server that knows neither skip locked nor nowait,"
                                        + " so a sync would wait for the application's transactions, or deadlock with them.",
                                "Use at least MySQL 8, MariaDB 10.3 or H2 2.2, or write a ViewStore bean and name it in store."));
        return new TableAbilities(
                lockClause,
                isolation(sql),
                table.dialect() == Dialect.POSTGRESQL,
                table.dialect() == Dialect.MYSQL
                        && sql.inspect(connection -> store.schema(connection).mayBeIndexed(table.count())));
    }

    /** Tries the clauses from best to worst, since a version number says little about forks and proxies. */
    private static Optional<String> lockClause(CountTable table, CounterSql sql, StopToken token) {
        // PostgreSQL's plain "for update" would also block inserts of rows that refer to ours.
        String lock = table.dialect() == Dialect.POSTGRESQL ? " for no key update" : " for update";
        for (String clause : List.of(lock + " skip locked", lock + " nowait")) {
            try {
                String query = "select " + table.id().quoted() + " from " + table.name() + " where 1 = 0" + clause;
                sql.write(
                        token,
                        () -> requireNonNull(
                                sql.jdbc().execute(query, (PreparedStatement statement) -> statement.execute())));
                return Optional.of(clause);
            } catch (DataAccessException e) {
                if (!SqlErrors.isPermanent(e)) {
                    throw e;
                }
            }
        }
        return Optional.empty();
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
