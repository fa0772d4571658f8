package io.github.rankcache.counter.internal.daily;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.source.CountTable;
import io.github.rankcache.counter.internal.source.CounterSql;
import io.github.rankcache.counter.internal.source.TableSchema;
import io.github.rankcache.counter.internal.source.TableSchema.Column;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.KeyType;
import io.github.rankcache.internal.sql.SqlName;
import io.github.rankcache.internal.support.Text;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The daily table, once it is known to exist and to have the right shape.
 *
 * @param name its name, ready for SQL
 * @param idType the type of its {@code id}, as {@code create table} takes it
 */
record DailySchema(String name, String idType) {

    private static final int VIEWS_DIGITS = 9;

    /** Checks the table, creates it if it is missing and that is allowed, or stops start-up with the DDL it needs. */
    static DailySchema prepare(CounterDefinition definition, TableStore store, CounterSql sql) {
        String property = definition.property("daily-table");
        String text = requireNonNull(definition.dailyTable());
        SqlName name = SqlName.table(property, text);
        CountTable counts = store.table();
        DailySchema wanted = sql.inspect(connection -> new DailySchema(
                name.sql(connection.getMetaData()), store.schema(connection).declaration(counts.id())));
        List<String> ddl = wanted.ddl(counts.dialect());
        Supplier<Optional<String>> check = () -> sql.inspect(connection ->
                flaw(new TableSchema(connection, counts.dialect(), name), store.schema(connection), counts.id()));
        Function<String, RuntimeException> unusable = why -> new InvalidSettingException(
                property,
                Text.quote(text) + " " + why,
                "Create it as follows, or alter it to match:\n" + String.join(";\n", ddl) + ";");
        Optional<String> flaw = sql.checkOrCreate(check, definition.createTable() ? ddl : List.of(), unusable);
        if (flaw.isPresent()) {
            throw unusable.apply(flaw.get());
        }
        return wanted;
    }

    private List<String> ddl(Dialect dialect) {
        String table = "create table " + name + " (id " + idType
                + " not null, view_date date not null, views bigint not null, primary key (id, view_date)";
        return dialect.isMySqlFamily()
                ? List.of(table + ", key (view_date)) engine = InnoDB")
                : List.of(table + ")", "create index on " + name + " (view_date)");
    }

    /** Says what is wrong with the table, if anything is. */
    private static Optional<String> flaw(TableSchema schema, TableSchema counted, Column countedId)
            throws SQLException {
        Map<String, KeyType> needed = new TreeMap<>(
                Map.of("id", countedId.values().type(), "view_date", KeyType.DATE, "views", KeyType.NUMBER));
        Set<String> key = new HashSet<>();
        for (Map.Entry<String, KeyType> want : needed.entrySet()) {
            Column column = schema.column(want.getKey()).orElse(null);
            if (column == null) {
                return Optional.of("has no column " + want.getKey() + ".");
            }
            boolean comparable = !want.getKey().equals("id")
                    || column.values().comparison() == countedId.values().comparison();
            if (column.values().type() != want.getValue() || !comparable) {
                return Optional.of("has a column " + want.getKey() + " of the wrong type, " + column.typeName() + ".");
            }
            // Another collation could merge the days of two ids, or fail the join of a rebuild.
            if (want.getKey().equals("id") && !schema.collation(column).equals(counted.collation(countedId))) {
                return Optional.of("has a column id whose collation is not that of " + counted.name() + ".");
            }
            if (want.getKey().equals("id") && column.width() < countedId.width()) {
                return Optional.of("has a column id that is narrower than the " + counted.declaration(countedId)
                        + " of " + counted.name() + ".");
            }
            if (!want.getKey().equals("views")) {
                key.add(column.name());
            } else if (column.width() < VIEWS_DIGITS) {
                return Optional.of(
                        "has a column views that is too narrow for a day's views, " + column.typeName() + ".");
            }
        }
        Collection<Set<String>> keys = schema.uniqueKeys();
        if (!keys.contains(key) || keys.stream().anyMatch(other -> other.size() == 1 && key.containsAll(other))) {
            return Optional.of("must be unique by id and view_date together, and not by one of them alone.");
        }
        Optional<String> unfilled = schema.required().stream()
                .filter(column -> !needed.containsKey(column.toLowerCase(Locale.ROOT)))
                .findFirst();
        if (unfilled.isPresent()) {
            return Optional.of("has a column " + unfilled.get() + " that is not null and has no default.");
        }
        return schema.engineWithoutTransactions().map(engine -> "uses " + engine + ", which has no transactions.");
    }
}
