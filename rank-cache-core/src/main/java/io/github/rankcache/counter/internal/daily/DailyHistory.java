package io.github.rankcache.counter.internal.daily;

import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.LedgerRow;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.source.CountTable;
import io.github.rankcache.counter.internal.source.Ledger;
import io.github.rankcache.counter.internal.source.TableSchema.Column;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.feed.ViewHistory;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.IdColumn;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.sql.StreamingConnection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * A counter's past views, as boards follow them.
 *
 * @param syncNow syncs the counter, whether or not some rows refuse their update
 */
public record DailyHistory(
        CounterKeys keys, Shards shards, TableStore store, Ledger ledger, DailyTable daily, Runnable syncNow)
        implements ViewHistory {

    @Override
    public Database database() {
        return ledger.sql().database();
    }

    @Override
    public Optional<LocalDate> oldestDay(StopToken stop) {
        return fromSql(() -> database().limit().forStream(stop, daily::oldestDay));
    }

    @Override
    public void sync() {
        syncNow.run();
    }

    @Override
    public Map<String, Long> read(
            String board, LocalDate first, LocalDate last, boolean totals, Rows rows, StopToken stop) {
        Map<Integer, LedgerRow> batches = fromSql(() -> snapshot(board, first, last, totals, rows, stop));
        Map<String, Long> lastBatches = new HashMap<>();
        boolean unacknowledged = false;
        for (Shards.Status status : shards.status(keys.shards())) {
            LedgerRow batch = batches.getOrDefault(status.shard().number(), LedgerRow.MISSING);
            lastBatches.put(status.shard().origin(keys.name(), batch.epoch()), batch.seq());
            unacknowledged |= status.position().startsWith(batch.epoch() + ":" + (batch.seq() - 1) + ":");
        }
        if (unacknowledged) {
            sync();
        }
        return lastBatches;
    }

    private Map<Integer, LedgerRow> snapshot(
            String board, LocalDate first, LocalDate last, boolean totals, Rows rows, StopToken stop) {
        ledger.prepare();
        CountTable table = store.table();
        Column scope = table.scopes().get(board);
        String select = "select t." + table.id().quoted() + ", " + (scope == null ? "0" : "t." + scope.quoted());
        String count = "t." + table.count().quoted();
        String days = select + ", d.views, d.view_date from " + daily.name() + " d join " + table.name() + " t on t."
                + table.id().quoted() + " = d.id where d.view_date between " + DailyTable.literal(first) + " and "
                + DailyTable.literal(last);
        return database().streamSnapshot(stop, connection -> {
            Map<Integer, LedgerRow> batches = ledger.rows(connection);
            if (!first.isAfter(last)) {
                each(connection, days, scope, true, rows, stop);
            }
            if (totals) {
                String query = select + ", " + count + " from " + table.name() + " t where " + count + " <> 0";
                each(connection, query, scope, false, rows, stop);
            }
            return batches;
        });
    }

    private void each(
            StreamingConnection connection,
            String query,
            @Nullable Column scope,
            boolean byDay,
            Rows rows,
            StopToken stop)
            throws SQLException {
        IdColumn ids = store.table().id().values();
        connection.query(query, Map.of(), row -> {
            while (row.next()) {
                stop.checkpoint();
                String id = ids.read(row, 1);
                if (id != null) {
                    rows.views(
                            scope == null ? null : scope.values().read(row, 2),
                            id,
                            byDay ? row.getObject(4, LocalDate.class) : null,
                            row.getLong(3));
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
