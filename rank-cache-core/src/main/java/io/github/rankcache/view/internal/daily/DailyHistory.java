package io.github.rankcache.view.internal.daily;

import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.IdColumn;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.sql.StreamingConnection;
import io.github.rankcache.view.internal.source.CountTable;
import io.github.rankcache.view.internal.source.CounterSql;
import io.github.rankcache.view.internal.source.TableSchema.Column;
import io.github.rankcache.view.internal.source.TableStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;

/** A counter's past views, as a board is rebuilt from them. */
public final class DailyHistory {

    private final TableStore store;
    private final DailyTable daily;
    private final CounterSql sql;
    private final Supplier<LocalDate> today;

    /** Takes the rows of a snapshot. A scope is the value of the board's {@code scope-column}, or null. */
    public interface Rows {

        /** Called once there is a connection, right before the first statement. */
        void starting();

        void day(@Nullable String scope, String id, LocalDate day, long views);

        void total(@Nullable String scope, String id, long views);
    }

    private interface RowReader {
        void read(@Nullable String scope, String id, ResultSet row) throws SQLException;
    }

    public DailyHistory(TableStore store, DailyTable daily, CounterSql sql, Supplier<LocalDate> today) {
        this.store = store;
        this.daily = daily;
        this.sql = sql;
        this.today = today;
    }

    /** Returns the first day for which the daily table has every view, or {@link LocalDate#MIN} if it lacks none. */
    public LocalDate completeSince(StopToken token) {
        return fromSql(() -> {
            CountTable table = store.table();
            String query = "select 1 from " + table.name() + " t where t."
                    + table.count().quoted() + " > (select coalesce(sum(d.views), 0) from " + daily.name()
                    + " d where d.id = t." + table.id().quoted() + ")";
            boolean lacksViews = sql.database().stream(
                    token, connection -> connection.query(query + firstRow(), Map.of(), ResultSet::next));
            // The table was turned on at some time during its oldest day.
            return lacksViews ? daily.oldestDay().orElseGet(today).plusDays(1) : LocalDate.MIN;
        });
    }

    private String firstRow() {
        return sql.dialect() == Dialect.H2 ? " fetch first row only" : " limit 1";
    }

    /**
     * Streams one snapshot, without the ids that have no row.
     *
     * @param since the first day that is wanted, or {@link LocalDate#MAX} for none
     * @param totals whether each row's count column is wanted
     */
    public void read(String board, LocalDate since, boolean totals, Rows rows, StopToken token) {
        fromSql(() -> {
            CountTable table = store.table();
            Column scope = table.scopes().get(board);
            String select = "select t." + table.id().quoted() + ", " + (scope == null ? "0" : "t." + scope.quoted());
            String count = "t." + table.count().quoted();
            String days = select + ", d.views, d.view_date from " + daily.name() + " d join " + table.name()
                    + " t on t." + table.id().quoted() + " = d.id"
                    + (since.getYear() < 1 ? "" : " where d.view_date >= " + DailyTable.literal(since));
            // At REPEATABLE READ, H2 takes a table's snapshot only when it is first read.
            int isolation = sql.dialect() == Dialect.H2
                    ? TransactionDefinition.ISOLATION_SERIALIZABLE
                    : TransactionDefinition.ISOLATION_REPEATABLE_READ;
            return sql.database().stream(token, isolation, connection -> {
                rows.starting();
                if (!since.equals(LocalDate.MAX)) {
                    each(
                            connection,
                            days,
                            scope,
                            token,
                            (in, id, row) -> rows.day(in, id, row.getObject(4, LocalDate.class), row.getLong(3)));
                }
                if (totals) {
                    String query = select + ", " + count + " from " + table.name() + " t where " + count + " <> 0";
                    each(connection, query, scope, token, (in, id, row) -> rows.total(in, id, row.getLong(3)));
                }
                return true;
            });
        });
    }

    private void each(
            StreamingConnection connection, String query, @Nullable Column scope, StopToken token, RowReader reader)
            throws SQLException {
        IdColumn ids = store.table().id().values();
        connection.query(query, Map.of(), row -> {
            while (row.next()) {
                token.checkpoint();
                String id = ids.read(row, 1);
                if (id != null) {
                    reader.read(scope == null ? null : scope.values().read(row, 2), id, row);
                }
            }
            return true;
        });
    }

    private static <T> T fromSql(Supplier<T> work) {
        try {
            return work.get();
        } catch (DataAccessException | TransactionException e) {
            throw new SourceUnavailableException("Could not read the daily views: " + SqlErrors.reason(e), e);
        }
    }
}
