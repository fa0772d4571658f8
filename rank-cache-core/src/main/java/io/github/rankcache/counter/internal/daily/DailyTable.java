package io.github.rankcache.counter.internal.daily;

import static java.util.stream.Collectors.joining;

import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.source.CountTable;
import io.github.rankcache.counter.internal.source.CountTable.Fragment;
import io.github.rankcache.counter.internal.source.CounterSql;
import io.github.rankcache.counter.internal.source.RowUpdates;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.IdColumn;
import io.github.rankcache.internal.sql.SqlErrors;
import java.sql.ResultSet;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.transaction.TransactionException;
import org.springframework.util.Assert;

/**
 * A counter's {@code daily-table}, which has a row of {@code id}, {@code view_date} and {@code views} for each id and
 * day.
 */
public final class DailyTable {

    private static final int MAX_YEARS = 10;
    private static final int DELETE_SIZE = 1000;

    private final CounterDefinition definition;
    private final TableStore store;
    private final CounterSql sql;
    private volatile @Nullable DailySchema schema;

    private record Day(String id, LocalDate date) {}

    public DailyTable(CounterDefinition definition, TableStore store, CounterSql sql) {
        this.definition = definition;
        this.store = store;
        this.sql = sql;
    }

    /** The first call that succeeds checks the table, or creates it. */
    private DailySchema schema() {
        DailySchema known = schema;
        if (known == null) {
            known = DailySchema.prepare(definition, store, sql);
            schema = known;
        }
        return known;
    }

    /** Returns the table's name, ready for SQL. */
    String name() {
        return schema().name();
    }

    /** Returns statements that change nothing, and fail if a sync's would fail for any row. */
    public List<String> emptyWrites() {
        return List.of(
                "insert into " + name() + " (id, view_date, views) select id, view_date, views from " + name()
                        + " where 1 = 0",
                "update " + name() + " set views = views where 1 = 0");
    }

    /**
     * Adds views in the current transaction.
     *
     * @param rows the id of the counted row, which this transaction has locked, by the id in {@code days}
     */
    public void add(Map<String, String> rows, Map<String, Map<LocalDate, Long>> days, RowUpdates updates) {
        Map<Day, Long> views = new LinkedHashMap<>();
        rows.forEach((id, row) -> days.getOrDefault(id, Map.of())
                .forEach((date, amount) -> views.merge(new Day(row, date), amount, Long::sum)));
        if (views.isEmpty()) {
            return;
        }
        CountTable counts = store.table();
        if (counts.dialect() == Dialect.POSTGRESQL) {
            Fragment upsert = new Fragment(
                    "insert into " + name() + " as d (id, view_date, views) select cast(v.id as " + schema().idType()
                            + "), v.day, v.views from unnest("
                            + CountTable.array(counts.arrayType()) + ", " + CountTable.array("date") + ", "
                            + CountTable.array("bigint")
                            + ") v(id, day, views) on conflict (id, view_date) do update set views = d.views + excluded.views",
                    List.of(
                            CountTable.arrayOf(
                                    views.keySet().stream().map(Day::id).toList()),
                            CountTable.arrayOf(
                                    views.keySet().stream().map(Day::date).toList()),
                            CountTable.arrayOf(views.values())));
            if (updates.run(upsert, rows.size() == 1, true) < views.size()) {
                throw new DataIntegrityViolationException("A trigger skips its row in " + name());
            }
            return;
        }
        if (counts.dialect() != Dialect.MARIADB) {
            lockOrFail(views.keySet(), counts, rows.size() == 1 ? sql.jdbc() : sql.quickJdbc());
        }
        List<Object> parameters = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        String id = counts.dialect() == Dialect.H2 ? "cast(? as " + schema().idType() + ")" : "?";
        views.forEach((day, amount) -> {
            parameters.add(counts.parameter(day.id()));
            values.add("(" + id + ", " + literal(day.date()) + ", " + amount + ")");
        });
        String upsert = counts.dialect() == Dialect.H2
                ? "merge into " + name() + " d using (values " + values
                        + ") v(id, view_date, views) on d.id = v.id and d.view_date = v.view_date"
                        + " when matched then update set views = d.views + v.views"
                        + " when not matched then insert (id, view_date, views) values (v.id, v.view_date, v.views)"
                : "insert into " + name() + " (id, view_date, views) values " + values
                        + " on duplicate key update views = views + values(views)";
        updates.run(new Fragment(upsert, parameters), rows.size() == 1, true);
    }

    /**
     * Fails if the host has locked one of these rows, for example to delete an item's history. Waiting for it, while we
     * hold the item's row, could deadlock. PostgreSQL and MariaDB need no such query, as they do not wait.
     */
    private void lockOrFail(Set<Day> days, CountTable counts, JdbcTemplate jdbc) {
        List<String> ids;
        String where;
        if (counts.dialect() == Dialect.H2) {
            // Given a list of ids and a list of dates, H2 reads every day that those ids have ever had.
            ids = days.stream().map(Day::id).toList();
            where = days.stream()
                    .map(day -> "(?, " + literal(day.date()) + ")")
                    .collect(joining(", ", "(id, view_date) in (", ")"));
        } else {
            ids = days.stream().map(Day::id).distinct().toList();
            where = "id in (" + String.join(", ", Collections.nCopies(ids.size(), "?")) + ") and view_date in ("
                    + days.stream()
                            .map(Day::date)
                            .distinct()
                            .map(DailyTable::literal)
                            .collect(joining(", ")) + ")";
        }
        jdbc.query(
                "select views from " + name() + " where " + where + " for update nowait",
                (ResultSet row) -> {},
                ids.stream().map(counts::parameter).toArray());
    }

    /** Deletes all days of some ids, in the current transaction. */
    public void delete(List<String> ids, RowUpdates updates) {
        if (!ids.isEmpty()) {
            CountTable counts = store.table();
            IdColumn column = counts.id().values();
            String list = String.join(", ", Collections.nCopies(ids.size(), column.value("?")));
            Fragment delete = new Fragment(
                    "delete from " + name() + " where " + column.column("id") + " in (" + list + ")",
                    ids.stream().map(counts::parameter).toList());
            updates.run(delete, ids.size() == 1, true);
        }
    }

    static String literal(LocalDate date) {
        return "date '" + date + "'";
    }

    /** Returns an id's views on every day from {@code first} to {@code last}. */
    public SortedMap<LocalDate, Long> read(String id, LocalDate first, LocalDate last) {
        checkRange(first, last);
        SortedMap<LocalDate, Long> days = new TreeMap<>();
        first.datesUntil(last.plusDays(1)).forEach(day -> days.put(day, 0L));
        try {
            CountTable counts = store.table();
            String canonical = counts.canonical(id);
            if (canonical != null) {
                IdColumn column = counts.id().values();
                String query = "select view_date, views from " + name() + " where " + column.column("id") + " = "
                        + column.value("?") + " and view_date between " + literal(first) + " and " + literal(last);
                RowMapper<Map.Entry<LocalDate, Long>> mapper =
                        (row, index) -> Map.entry(row.getObject(1, LocalDate.class), row.getLong(2));
                sql.read(() -> sql.jdbc().query(query, mapper, counts.parameter(canonical)))
                        .forEach(day -> days.put(day.getKey(), day.getValue()));
            }
        } catch (DataAccessException | TransactionException e) {
            // No row can have an id that the database refuses to compare.
            if (!SqlErrors.isBadValue(e)) {
                throw new SourceUnavailableException(
                        "Could not read the daily views of counter " + definition.name() + ": " + SqlErrors.reason(e),
                        e);
            }
        }
        return days;
    }

    private static void checkRange(LocalDate first, LocalDate last) {
        Assert.notNull(first, "The first day is null.");
        Assert.notNull(last, "The last day is null.");
        Assert.isTrue(
                !first.isAfter(last),
                () -> "The first day, " + first + ", is after the last, " + last + ". Swap them.");
        Assert.isTrue(
                first.getYear() >= 1 && last.getYear() <= 9999,
                () -> "The days from " + first + " to " + last + " are not all in the years 1 to 9999.");
        Assert.isTrue(
                !last.isAfter(first.plusYears(MAX_YEARS)),
                () -> "From " + first + " to " + last + " is more than " + MAX_YEARS
                        + " years. Ask for fewer days, or query the table.");
    }

    /** Returns the oldest day in the table, if it has any. */
    Optional<LocalDate> oldestDay() {
        String query = "select min(view_date) from " + name();
        return sql.read(() -> Optional.ofNullable(
                sql.jdbc().queryForObject(query, (row, index) -> row.getObject(1, LocalDate.class))));
    }

    /** Deletes some rows of the days before {@code first}, and tells whether there may be more. */
    boolean deleteBefore(LocalDate first, StopToken token) {
        String old = " from " + name() + " where view_date < " + literal(first);
        String delete = switch (sql.dialect()) {
            case POSTGRESQL ->
                "delete from " + name() + " where (id, view_date) in (select id, view_date" + old + " limit "
                        + DELETE_SIZE + " for update skip locked)";
            case H2 -> "delete" + old + " fetch first " + DELETE_SIZE + " rows only";
            default -> "delete" + old + " order by view_date limit " + DELETE_SIZE;
        };
        return sql.write(token, () -> sql.jdbc().update(delete)) >= DELETE_SIZE;
    }
}
