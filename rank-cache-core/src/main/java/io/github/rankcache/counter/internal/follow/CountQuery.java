package io.github.rankcache.counter.internal.follow;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.source.CountTable;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.QueryText;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.internal.support.Text;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Has the database compare a counter's column with its {@code query}, so that only the differences travel. */
public record CountQuery(CounterDefinition definition, TableStore store, Database database) {

    /** Throws an {@link InvalidSettingException} if the database refuses the query. Reads no rows. */
    void check(StopToken stop) {
        String noRows = differences(store.table()) + " and 1 = 0";
        try {
            database.stream(stop, connection -> connection.query(noRows, Map.of(), ResultSet::next));
        } catch (RuntimeException e) {
            if (e instanceof InvalidDataAccessApiUsageException || SqlErrors.isPermanent(e) || SqlErrors.isBadText(e)) {
                throw new InvalidSettingException(
                        definition.property("query"),
                        "The database refused " + Text.quote(definition.query()) + ": " + SqlErrors.reason(e),
                        "Use one select statement with no parameters. Name two of its columns id and total, without"
                                + " quotes. The id needs the type of " + definition.table() + "."
                                + definition.idColumn() + ".");
            }
            throw e;
        }
    }

    /**
     * Hands over, from one snapshot, the query's total for each row whose column differs and for the other ids. A total
     * that is not a whole number goes to {@code problems} instead.
     */
    void read(StopToken stop, Set<String> others, ObjLongConsumer<String> totals, Consumer<String> problems) {
        CountTable table = store.table();
        database.streamSnapshot(stop, connection -> {
            Set<String> equal = new HashSet<>(others);
            connection.query(
                    differences(table),
                    Map.of(),
                    rows -> forEach(rows, stop, problems, (id, total) -> {
                        equal.remove(id);
                        totals.accept(id, total);
                    }));
            Map<String, Object> ids = new HashMap<>();
            StringJoiner list = new StringJoiner(", ");
            for (String id : equal) {
                if (id.equals(table.canonical(id))) {
                    list.add(table.id().values().value(":id" + ids.size()));
                    ids.put("id" + ids.size(), table.parameter(id));
                }
            }
            String column = table.id().quoted();
            String ofEqual = "select " + column + ", coalesce(" + table.count().quoted() + ", 0) from " + table.name()
                    + " where " + table.id().values().column(column) + " in (" + list + ")";
            // The database may also find a row under another spelling, and that row may have been handed over.
            ObjLongConsumer<String> asked = (id, total) -> {
                if (equal.contains(id)) {
                    totals.accept(id, total);
                }
            };
            try {
                return ids.isEmpty() || connection.query(ofEqual, ids, rows -> forEach(rows, stop, problems, asked));
            } catch (SQLException e) {
                // An id that the column cannot hold. The next sync drops it.
                if (SqlErrors.isBadValue(e)) {
                    return false;
                }
                throw e;
            }
        });
    }

    private String differences(CountTable table) {
        String query = QueryText.forJdbc(requireNonNull(definition.query()), table.dialect());
        String id = "r." + table.id().quoted();
        return "select " + id + ", coalesce(q.total, 0) from " + table.name()
                + " r left join (select t.id, sum(t.total) as total" + QueryText.from(query)
                + " group by t.id) q on q.id = " + id + " where coalesce(r."
                + table.count().quoted() + ", 0) <> coalesce(q.total, 0)";
    }

    private boolean forEach(ResultSet rows, StopToken stop, Consumer<String> problems, ObjLongConsumer<String> totals)
            throws SQLException {
        while (rows.next()) {
            stop.checkpoint();
            String id = store.table().id().values().read(rows, 1);
            BigDecimal total = rows.getBigDecimal(2);
            if (total.compareTo(BigDecimal.valueOf(total.longValue())) != 0) {
                problems.accept(definition.property("query") + " gives id " + Text.quote(id) + " the total " + total
                        + ", which is not a whole number that fits a long");
            } else if (id != null && !id.isEmpty() && id.length() <= Ids.MAX_LENGTH) {
                totals.accept(id, total.longValue());
            }
        }
        return true;
    }
}
