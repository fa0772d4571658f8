package io.github.rankcache.cache.internal;

import io.github.rankcache.internal.sql.KeyType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.ObjectReader;

/** Reads a result's rows as plain Java values, the same from every driver. */
final class Columns {
    private static final ObjectReader JSON = CacheJson.reader(Object.class);

    private final List<String> names = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();

    private interface Reader {
        @Nullable
        Object read(ResultSet row, int column) throws SQLException;
    }

    private Columns(ResultSetMetaData meta, CacheDefinition definition) throws SQLException {
        for (int column = 1; column <= meta.getColumnCount(); column++) {
            String label = meta.getColumnLabel(column);
            boolean binaryKey =
                    Fields.find(definition.key(), label).isPresent() && KeyType.of(meta, column) == KeyType.BINARY_UUID;
            names.add(definition.fieldCase().apply(label));
            readers.add(binaryKey ? KeyType.BINARY_UUID::read : reader(meta, column));
        }
    }

    /** Hands over each row, and returns their number. */
    static long forEachRow(ResultSet rows, CacheDefinition definition, Consumer<Map<String, Object>> action)
            throws SQLException {
        Columns columns = new Columns(rows.getMetaData(), definition);
        long count = 0;
        for (; rows.next(); count++) {
            action.accept(columns.read(rows));
        }
        return count;
    }

    private Map<String, Object> read(ResultSet row) throws SQLException {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            Object value = readers.get(i).read(row, i + 1);
            if (value != null) {
                fields.put(names.get(i), value);
            }
        }
        return fields;
    }

    private static Reader reader(ResultSetMetaData meta, int column) throws SQLException {
        String typeName = meta.getColumnTypeName(column).toLowerCase(Locale.ROOT);
        return switch (typeName) {
            case "json", "jsonb" -> fromText(JSON::readValue);
            case "timestamptz" -> as(OffsetDateTime.class);
            case "timetz" -> as(OffsetTime.class);
            case "year" -> as(Integer.class);
            case "uuid" -> fromText(UUID::fromString);
            default -> reader(meta.getColumnType(column));
        };
    }

    private static Reader reader(int type) {
        return switch (type) {
            case Types.TIMESTAMP -> as(LocalDateTime.class);
            case Types.TIMESTAMP_WITH_TIMEZONE -> as(OffsetDateTime.class);
            case Types.DATE -> as(LocalDate.class);
            case Types.TIME -> as(LocalTime.class);
            // Some databases pad these with spaces and some do not.
            case Types.CHAR, Types.NCHAR -> fromText(text -> StringUtils.trimTrailingCharacter(text, ' '));
            case Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB, Types.NCLOB, Types.SQLXML, Types.OTHER, Types.STRUCT ->
                ResultSet::getString;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> ResultSet::getBytes;
            case Types.ARRAY -> Columns::array;
            default -> ResultSet::getObject;
        };
    }

    private static Reader as(Class<?> type) {
        return (row, column) -> row.getObject(column, type);
    }

    private static Reader fromText(Function<String, @Nullable Object> convert) {
        return (row, column) -> {
            String text = row.getString(column);
            return text == null ? null : convert.apply(text);
        };
    }

    private static @Nullable Object array(ResultSet row, int column) throws SQLException {
        java.sql.Array array = row.getArray(column);
        if (array == null) {
            return null;
        }
        List<@Nullable Object> values = new ArrayList<>();
        try (ResultSet elements = array.getResultSet()) {
            Reader element = reader(elements.getMetaData(), 2);
            while (elements.next()) {
                values.add(element.read(elements, 2));
            }
        }
        return values;
    }
}
