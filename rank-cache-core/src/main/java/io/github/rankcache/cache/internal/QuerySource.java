package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.KeyType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.util.StringUtils;

/** Rows from SQL. Single keys and recent changes are read by wrapping the same query. */
final class QuerySource implements Source {
    private final CacheDefinition definition;
    private final String query;
    private final Database database;
    private final JdbcTemplate jdbc;
    private volatile @Nullable QueryShape shape;

    /**
     * A row's time stamp.
     *
     * @param past whether the database's own clock has reached it
     */
    record Stamp(CacheKey key, Instant at, boolean past) {}

    QuerySource(CacheDefinition definition, String query, Database database) {
        this.definition = definition;
        this.query = query;
        this.database = database;
        this.jdbc = new JdbcTemplate(database.dataSource());
    }

    @Override
    public void prepare() {
        shape();
    }

    private QueryShape shape() {
        QueryShape known = shape;
        if (known == null) {
            known = QueryShape.of(definition, database);
            shape = known;
        }
        return known;
    }

    @Override
    public boolean loadsKeys() {
        return definition.valueHandler() == null || !shape().key().isEmpty();
    }

    @Override
    public void readAll(Consumer<Map<String, Object>> rows) {
        QueryShape known = shape();
        String sql = known.orderBy().isEmpty() ? query : "select *" + known.from() + known.orderBy();
        database.stream(sql, Map.of(), result -> Columns.forEachRow(result, definition, rows));
    }

    @Override
    public void read(List<CacheKey> keys, Consumer<Map<String, Object>> rows) {
        QueryShape known = shape();
        List<Object> values = new ArrayList<>();
        keys.forEach(key -> values.addAll(parameters(key, known.key())));
        int count = values.size() / known.key().size();
        if (count == 0) {
            return;
        }
        jdbc.query(
                "select *" + known.from() + " where " + condition(known.key(), count) + known.orderBy(),
                statement -> {
                    new ArgumentPreparedStatementSetter(values.toArray()).setValues(statement);
                    if (count == 1 && everyRowIsKept(known)) {
                        statement.setMaxRows(definition.maxElements());
                    }
                },
                (ResultSetExtractor<Long>) result -> Columns.forEachRow(result, definition, rows));
    }

    /** Tells whether the database may apply the limit. A text key can also match rows in another letter case. */
    private boolean everyRowIsKept(QueryShape known) {
        return definition.type() == CacheType.LIST
                && definition.maxElements() <= 1_000_000
                && definition.valueField() == null
                && definition.valueHandler() == null
                && known.key().stream().noneMatch(column -> column.type() == KeyType.TEXT);
    }

    /** Returns nothing for a key that no row can have. */
    private static List<Object> parameters(CacheKey key, List<QueryShape.KeyColumn> columns) {
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            String part = key.parts().get(i);
            if (!part.equals(columns.get(i).type().canonical(part))) {
                return List.of();
            }
            values.add(columns.get(i).type().parameter(part));
        }
        return values;
    }

    private static String condition(List<QueryShape.KeyColumn> columns, int count) {
        if (columns.size() == 1) {
            return columns.get(0).sql() + " in (" + String.join(", ", Collections.nCopies(count, "?")) + ")";
        }
        String one =
                columns.stream().map(column -> column.sql() + " = ?").collect(Collectors.joining(" and ", "(", ")"));
        return String.join(" or ", Collections.nCopies(count, one));
    }

    /** Returns the latest time stamp that is not in the future. */
    Optional<Instant> latestChange() {
        QueryShape known = shape();
        return Optional.ofNullable(jdbc.queryForObject(
                        "select max(" + known.changed() + ")" + known.from() + " where " + known.changed()
                                + " <= current_timestamp(6)",
                        Timestamp.class))
                .map(Timestamp::toInstant);
    }

    /** Returns the rows stamped after a time, or nothing if there are more than {@code most}. */
    Optional<List<Stamp>> changedAfter(Instant since, int most) {
        QueryShape known = shape();
        String columns = known.key().stream().map(QueryShape.KeyColumn::sql).collect(Collectors.joining(", "));
        return requireNonNull(jdbc.query(
                "select " + known.changed() + ", case when " + known.changed()
                        + " <= current_timestamp(6) then 1 else 0 end, " + columns + known.from() + " where "
                        + known.changed() + " > ?",
                statement -> {
                    statement.setTimestamp(1, Timestamp.from(since));
                    statement.setMaxRows(most + 1);
                },
                (ResultSetExtractor<Optional<List<Stamp>>>) rows -> {
                    List<Stamp> stamps = new ArrayList<>();
                    int count = 0;
                    for (; rows.next(); count++) {
                        CacheKey key = key(rows, known.key());
                        if (key != null) {
                            stamps.add(new Stamp(key, rows.getTimestamp(1).toInstant(), rows.getInt(2) == 1));
                        }
                    }
                    return count > most ? Optional.empty() : Optional.of(stamps);
                }));
    }

    private static @Nullable CacheKey key(ResultSet row, List<QueryShape.KeyColumn> columns) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            String part = columns.get(i).type().read(row, 3 + i);
            if (part != null && row.getMetaData().getColumnType(3 + i) == Types.CHAR) {
                part = StringUtils.trimTrailingCharacter(part, ' ');
            }
            if (part == null || part.isEmpty() || part.length() > Ids.MAX_LENGTH) {
                return null;
            }
            parts.add(part);
        }
        return new CacheKey(parts);
    }
}
