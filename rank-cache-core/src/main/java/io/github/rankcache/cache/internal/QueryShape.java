package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.KeyType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;

/**
 * What the database says about a cache's query, as the pieces of SQL that are built around it. Only labels that the
 * database itself reported reach that SQL, and in quotes.
 *
 * @param key the key's columns; none if a value handler makes up a key field
 * @param orderBy a whole clause, or empty
 */
record QueryShape(
        String from,
        List<KeyColumn> key,
        String orderBy,
        @Nullable String changed) {
    private static final Pattern ORDER =
            Pattern.compile("(?i)(.*?)((?:\\s+(?:asc|desc))?(?:\\s+nulls\\s+(?:first|last))?)");
    private static final Set<String> POSTGRESQL_TEXT = Set.of("text", "varchar", "bpchar", "name");
    private static final Set<Integer> TEXT = Set.of(
            Types.CHAR,
            Types.VARCHAR,
            Types.LONGVARCHAR,
            Types.NCHAR,
            Types.NVARCHAR,
            Types.LONGNVARCHAR,
            Types.CLOB,
            Types.OTHER);

    /** A key column as it is compared in SQL. */
    record KeyColumn(String sql, KeyType type) {}

    static QueryShape of(CacheDefinition definition, Database database) {
        // On lines of its own, as the query may end in a comment.
        String from = " from (\n" + definition.query() + "\n) t";
        Dialect dialect = database.dialect();
        try {
            return requireNonNull(new JdbcTemplate(database.dataSource())
                    .query("select *" + from + " where 1 = 0", (ResultSetExtractor<QueryShape>)
                            rows -> new Reader(definition, dialect, rows.getMetaData()).read(from)));
        } catch (BadSqlGrammarException e) {
            throw definition.invalid(
                    "query",
                    "The database refused " + Names.quote(definition.query()) + ": "
                            + e.getMostSpecificCause().getMessage(),
                    "Use one select statement, with no parameters and a different name for each column.");
        }
    }

    private static final class Reader {
        private final CacheDefinition definition;
        private final Dialect dialect;
        private final ResultSetMetaData meta;
        private final List<String> labels = new ArrayList<>();

        Reader(CacheDefinition definition, Dialect dialect, ResultSetMetaData meta) throws SQLException {
            this.definition = definition;
            this.dialect = dialect;
            this.meta = meta;
            for (int column = 1; column <= meta.getColumnCount(); column++) {
                String label = meta.getColumnLabel(column);
                if (labels.contains(label)) {
                    throw definition.invalid(
                            "query", "It has two columns named " + Names.quote(label) + ".", "Rename one with \"as\".");
                }
                labels.add(label);
            }
        }

        QueryShape read(String from) throws SQLException {
            boolean reshaped = definition.valueHandler() != null;
            if (definition.valueField() != null && !reshaped) {
                column("value-field", definition.valueField());
            }
            List<KeyColumn> key = new ArrayList<>();
            if (!reshaped
                    || definition.key().stream()
                            .allMatch(field -> Fields.find(labels, field).isPresent())) {
                for (String field : definition.key()) {
                    key.add(keyColumn(field));
                }
            }
            return new QueryShape(from, key, orderBy(), changed());
        }

        private KeyColumn keyColumn(String field) throws SQLException {
            int column = column("key", field);
            KeyType type = KeyType.of(meta, column);
            if (type != KeyType.TEXT) {
                return new KeyColumn(quoted(column), type);
            }
            if (!TEXT.contains(meta.getColumnType(column))) {
                throw definition.invalid(
                        "key",
                        Names.quote(field) + " is of type " + meta.getColumnTypeName(column) + ".",
                        "Use text, a whole number, a UUID or a date, or cast it to text in the query.");
            }
            // An enum refuses to be compared with text that is not one of its values.
            boolean cast = dialect == Dialect.POSTGRESQL
                    ? !POSTGRESQL_TEXT.contains(meta.getColumnTypeName(column))
                    : dialect == Dialect.H2 && meta.getColumnType(column) == Types.OTHER;
            return new KeyColumn(cast ? "cast(" + quoted(column) + " as varchar)" : quoted(column), type);
        }

        private String orderBy() {
            StringJoiner clause = new StringJoiner(", ", " order by ", "").setEmptyValue("");
            for (String term : definition.orderBy()) {
                Matcher parts = ORDER.matcher(term);
                boolean plain = parts.matches();
                clause.add(quoted(column("order-by", plain ? parts.group(1) : term)) + (plain ? parts.group(2) : ""));
            }
            return clause.toString();
        }

        private @Nullable String changed() throws SQLException {
            String field = definition.changedColumn();
            if (field == null) {
                return null;
            }
            int column = column("changed-column", field);
            if (meta.getColumnType(column) != Types.TIMESTAMP
                    && meta.getColumnType(column) != Types.TIMESTAMP_WITH_TIMEZONE) {
                throw definition.invalid(
                        "changed-column",
                        Names.quote(field) + " is of type " + meta.getColumnTypeName(column) + ".",
                        "Use a time stamp, or convert it to one in the query.");
            }
            return quoted(column);
        }

        private int column(String setting, String field) {
            return 1
                    + labels.indexOf(Fields.find(labels, field)
                            .orElseThrow(() -> definition.invalid(
                                    setting,
                                    Names.quote(field) + " is not a column of the query.",
                                    "Select it, or use one of: " + String.join(", ", labels) + ".")));
        }

        private String quoted(int column) {
            String quote = dialect.isMySqlFamily() ? "`" : "\"";
            return "t." + quote + labels.get(column - 1).replace(quote, quote + quote) + quote;
        }
    }
}
