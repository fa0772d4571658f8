package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.internal.sql.KeyType;
import io.github.rankcache.internal.sql.TimeColumn;
import io.github.rankcache.internal.support.Json;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;

/** Reads a result's rows as plain Java values, the same from every driver. */
public final class Columns {
    private static final ObjectReader JSON =
            Json.MAPPER.readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private static final Pattern TIME_OF_DAY = Pattern.compile("([01]\\d|2[0-3]):.*");
    private static final Pattern GROUPED_MONEY = Pattern.compile("-?\\D*\\d+(,\\d{3})+\\.\\d\\d");

    private final List<String> names = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();

    private interface Reader {
        @Nullable
        Object read(ResultSet row, int column) throws SQLException;
    }

    private Columns(ResultSetMetaData meta, CacheDefinition definition) throws SQLException {
        for (int column = 1; column <= meta.getColumnCount(); column++) {
            String label = meta.getColumnLabel(column);
            boolean key = Fields.find(definition.key(), label).isPresent();
            boolean binaryKey = key && KeyType.of(meta, column) == KeyType.BINARY_UUID;
            names.add(definition.fieldCase().apply(label));
            readers.add(binaryKey ? KeyType.BINARY_UUID::read : reader(meta, column));
        }
    }

    /** Hands over each row, and returns their number. */
    public static long forEachRow(ResultSet rows, CacheDefinition definition, Consumer<Map<String, Object>> action)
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
            case "bool" -> ResultSet::getObject;
            case "money" -> Columns::money;
            case "uuid" -> fromText(UUID::fromString);
            default -> reader(meta.getColumnType(column));
        };
    }

    private static Reader reader(int type) {
        return switch (type) {
            case Types.TIMESTAMP -> dateOrNull(LocalDateTime.class);
            case Types.TIMESTAMP_WITH_TIMEZONE -> as(OffsetDateTime.class);
            case Types.DATE -> dateOrNull(LocalDate.class);
            case Types.TIME -> fromText(Columns::time);
            case Types.BIT, Types.BOOLEAN -> Columns::flag;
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

    /** MySQL's zero date stands for NULL. */
    private static Reader dateOrNull(Class<?> type) {
        return (row, column) -> {
            try {
                return row.getObject(column, type);
            } catch (SQLException | DateTimeException e) {
                if (TimeColumn.isZeroDate(row, column)) {
                    return null;
                }
                throw e;
            }
        };
    }

    /** MySQL's {@code time} can also be a length of time, such as 100:30:00, which stays text. */
    private static Object time(String text) {
        return TIME_OF_DAY.matcher(text).matches() ? LocalTime.parse(text) : text;
    }

    /** MySQL's drivers report {@code tinyint(1)} as a boolean, though it can hold any small number. */
    private static @Nullable Object flag(ResultSet row, int column) throws SQLException {
        Object value = row.getObject(column);
        if (value instanceof Boolean flag) {
            int number = row.getInt(column);
            return number == 0 || number == 1 ? flag : Integer.valueOf(number);
        }
        // PostgreSQL's driver has a class of its own for several bits.
        return value == null || value instanceof byte[] ? value : row.getString(column);
    }

    /** PostgreSQL's driver cannot read an amount that has a thousands separator. */
    private static @Nullable Object money(ResultSet row, int column) throws SQLException {
        String text = row.getString(column);
        return text != null && GROUPED_MONEY.matcher(text).matches()
                ? new BigDecimal(text.replaceAll("[^-\\d.]", ""))
                : row.getObject(column);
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
