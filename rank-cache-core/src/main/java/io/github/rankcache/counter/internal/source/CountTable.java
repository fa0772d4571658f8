package io.github.rankcache.counter.internal.source;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.source.TableSchema.Column;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.IdColumn;
import io.github.rankcache.internal.sql.KeyType;
import io.github.rankcache.internal.support.Text;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A counter's table as the database describes it, and the pieces of SQL that name its rows.
 *
 * @param name the table's name, ready for SQL
 * @param scopes the {@code scope-column} of each board that has one
 * @param selfUpdating the columns that an update changes unless it sets them, ready for SQL
 * @param hasSpellings whether ids that are spelt differently, such as {@code ann} and {@code Ann}, may name one row
 */
public record CountTable(
        Dialect dialect,
        String name,
        Column id,
        Column count,
        Map<String, Column> scopes,
        List<String> selfUpdating,
        boolean hasSpellings) {

    /** A piece of SQL and its parameters. */
    public record Fragment(String sql, List<Object> parameters) {}

    /** Finds the columns, or throws an {@link InvalidSettingException} that names what is wrong. */
    static CountTable describe(CounterDefinition definition, TableSchema schema, Dialect dialect) throws SQLException {
        if (schema.isView()) {
            throw new InvalidSettingException(
                    definition.property("table"),
                    Text.quote(definition.table()) + " is a view, which hides the keys, the engine and the automatic"
                            + " time stamps of its table.",
                    "Name the table that holds the count column.");
        }
        schema.requireTransactions(definition.property("table"));
        Column id = schema.column(definition.property("id-column"), definition.idColumn());
        Column count = schema.column(definition.property("count-column"), definition.countColumn());
        if (count.equals(id) || count.values().type() != KeyType.NUMBER) {
            throw new InvalidSettingException(
                    definition.property("count-column"),
                    Text.quote(definition.countColumn()) + " is "
                            + (count.equals(id) ? "the id column." : "of type " + count.typeName() + "."),
                    "Name a column for the total alone, of a whole-number type such as bigint.");
        }
        if (dialect == Dialect.POSTGRESQL && !id.values().isSupported()) {
            throw new InvalidSettingException(
                    definition.property("id-column"),
                    Text.quote(definition.idColumn()) + " is of type " + id.typeName()
                            + ", which cannot be compared with an id.",
                    "Name a column that holds text, a whole number, a UUID or a date.");
        }
        if (!schema.uniqueKeys().contains(Set.of(id.name()))) {
            throw new InvalidSettingException(
                    definition.property("id-column"),
                    Text.quote(definition.idColumn()) + " is not unique in " + schema.name()
                            + ", so a view could be added to several rows.",
                    "Name a unique column, or run: create unique index "
                            + (schema.name() + "_" + id.name()).replaceAll("\\W", "") + " on " + schema.name() + " ("
                            + id.quoted() + ")");
        }
        Map<String, Column> scopes = new LinkedHashMap<>();
        for (Map.Entry<String, String> board : definition.scopeColumns().entrySet()) {
            scopes.put(
                    board.getKey(), schema.column(CounterDefinition.scopeProperty(board.getKey()), board.getValue()));
        }
        List<String> selfUpdating = schema.selfUpdating().stream()
                .filter(column -> !column.equals(count.quoted()))
                .toList();
        return new CountTable(dialect, schema.name(), id, count, scopes, selfUpdating, schema.hasSpellings(id));
    }

    /** Returns the one spelling of an id, or null if no row can have it. */
    public @Nullable String canonical(String text) {
        String canonical = id.values().type().canonical(text);
        // PostgreSQL would scan the table to compare an integer column with a number that large.
        boolean tooLarge = canonical != null
                && canonical.length() > 18
                && dialect == Dialect.POSTGRESQL
                && arrayType().equals("bigint")
                && !(parameter(canonical) instanceof Long);
        return tooLarge ? null : canonical;
    }

    public Object parameter(String canonical) {
        return id.values().type().parameter(canonical);
    }

    /** Returns the condition that the id column equals the value of an expression, such as {@code ?}. */
    public String idEquals(String expression) {
        return id.values().column(id.quoted()) + " = " + id.values().value(expression);
    }

    /** Returns the condition that the id column is one of the given canonical ids. */
    public Fragment idIn(Collection<String> ids) {
        IdColumn values = id.values();
        if (dialect == Dialect.POSTGRESQL) {
            return new Fragment(
                    values.column(id.quoted()) + " = any(array(select " + values.value("v") + " from unnest("
                            + array(arrayType()) + ") v))",
                    List.of(arrayOf(ids)));
        }
        String placeholders = String.join(", ", Collections.nCopies(ids.size(), values.value("?")));
        return new Fragment(
                values.column(id.quoted()) + " in (" + placeholders + ")",
                ids.stream().map(this::parameter).toList());
    }

    /** Returns the type of a PostgreSQL array of ids. */
    public String arrayType() {
        return switch (id.values().type()) {
            case NUMBER -> id.jdbcType() == Types.NUMERIC ? "numeric" : "bigint";
            case UUID -> "uuid";
            case DATE -> "date";
            default -> "text";
        };
    }

    /**
     * Returns the SQL for a PostgreSQL array whose parameter is {@link #arrayOf}. The subquery hides its length from
     * the planner, which would otherwise prefer to scan a table of moderate size.
     */
    public static String array(String type) {
        return "(select cast(? as " + type + "[]))";
    }

    public static String arrayOf(Collection<?> values) {
        StringJoiner literal = new StringJoiner("\",\"", "{\"", "\"}").setEmptyValue("{}");
        values.forEach(
                value -> literal.add(value.toString().replace("\\", "\\\\").replace("\"", "\\\"")));
        return literal.toString();
    }
}
