package io.github.rankcache.internal.sql;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.support.Text;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The name of a table or column as it was configured. It reaches SQL only in quotes, so it can be a reserved word and
 * cannot be anything but a name.
 */
public record SqlName(List<String> parts) {
    private static final String PART = "(?:[\\p{L}\\p{N}_$]+|\"[^\"\\p{Cntrl}]+\"|`[^`\\p{Cntrl}]+`)";
    private static final Pattern COLUMN = Pattern.compile(PART);
    private static final Pattern TABLE = Pattern.compile(PART + "(?: *\\. *" + PART + "){0,2}");

    public static SqlName table(String property, String text) {
        return parse(TABLE, property, text, "Write it as in SQL, such as post, blog.post or '\"My Posts\"'.");
    }

    public static SqlName column(String property, String text) {
        return parse(COLUMN, property, text, "Write one column as in SQL, such as view_count or '\"Hit Count\"'.");
    }

    private static SqlName parse(Pattern form, String property, String text, String fix) {
        if (!form.matcher(text.strip()).matches()) {
            throw new InvalidSettingException(property, Text.quote(text) + " is not an SQL name.", fix);
        }
        return new SqlName(
                COLUMN.matcher(text).results().map(MatchResult::group).toList());
    }

    /** Tells whether the parts that both names have are the same, but for quotes and letter case. */
    public boolean mayBe(SqlName other) {
        return IntStream.rangeClosed(1, Math.min(parts.size(), other.parts.size()))
                .allMatch(place -> fromEnd(place).equalsIgnoreCase(other.fromEnd(place)));
    }

    private String fromEnd(int place) {
        return parts.get(parts.size() - place).replaceAll("[\"`]", "");
    }

    /** Returns the last part as this database stores it. */
    public String stored(DatabaseMetaData meta) throws SQLException {
        return stored(parts.get(parts.size() - 1), meta);
    }

    /** Returns the part before the last as this database stores it, or null if there is none. */
    public @Nullable String storedSchema(DatabaseMetaData meta) throws SQLException {
        return parts.size() < 2 ? null : stored(parts.get(parts.size() - 2), meta);
    }

    public String sql(DatabaseMetaData meta) throws SQLException {
        List<String> quoted = new ArrayList<>();
        for (String part : parts) {
            quoted.add(quote(stored(part, meta), meta));
        }
        return String.join(".", quoted);
    }

    public static String quote(String stored, DatabaseMetaData meta) throws SQLException {
        String mark = meta.getIdentifierQuoteString();
        return mark + stored.replace(mark, mark + mark) + mark;
    }

    private static String stored(String part, DatabaseMetaData meta) throws SQLException {
        if (part.startsWith("\"") || part.startsWith("`")) {
            return part.substring(1, part.length() - 1);
        }
        if (meta.storesUpperCaseIdentifiers()) {
            return part.toUpperCase(Locale.ROOT);
        }
        return meta.storesLowerCaseIdentifiers() ? part.toLowerCase(Locale.ROOT) : part;
    }
}
