package io.github.rankcache.autoconfigure;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.util.StrUtil;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.sql.SqlName;
import io.github.rankcache.internal.support.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;

/** A table of cache definitions, read as people fill it in. It holds the names of queries and beans, and never SQL. */
final class PreloadTable {
    static final String PROPERTY = "rankcache.preload-table";

    private static final Log log = LogFactory.getLog(PreloadTable.class);
    private static final String CREATE_IT =
            "Create it with io/github/rankcache/cache/schema.sql from the starter's jar, or correct the name.";

    private final String table;
    private final String application;
    private final DataSource dataSource;

    /** One row, by its columns in lower case and without underscores. Blank ones are left out. */
    record Row(String table, Map<String, String> cells) {
        @Nullable
        String cell(String column) {
            return cells.get(column);
        }

        /** Returns the cache's name: {@code SYS:DICT:} gives {@code sys-dict}. */
        String name() {
            String name = cells.getOrDefault("cacheprefix", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^a-z0-9]+", " ")
                    .strip()
                    .replace(' ', '-');
            if (!Names.isValid(name)) {
                throw new InvalidSettingException(
                        blame("cacheprefix"),
                        "It gives the cache no name.",
                        "Use a prefix that starts with a letter from A to Z, such as SYS:DICT:");
            }
            return name;
        }

        /** Names the row and one of its columns, for an error. */
        String blame(String column) {
            String prefix = cell("cacheprefix");
            return table + " row " + Text.quote(prefix != null ? prefix : cells) + ", column " + column;
        }
    }

    PreloadTable(String table, String application, DataSource dataSource) {
        // Only checked, and then sent as written, so that the database applies its own rules for case and quotes.
        // Between quotes, any character will do.
        SqlName.table(PROPERTY, table.replaceAll("\\p{Cntrl}", "?"));
        if (application.isBlank()) {
            throw new InvalidSettingException(
                    PROPERTY,
                    "The rows of " + Text.quote(table) + " are chosen by spring.application.name, which is not set.",
                    "Set it to the servername of this application's rows.");
        }
        this.table = table;
        this.application = application.strip();
        this.dataSource = dataSource;
    }

    /** Splits a cell, and passes over blank elements such as the one after a trailing comma. */
    static List<String> split(String cell, String separators) {
        return Stream.of(cell.split("[" + separators + "]", -1))
                .map(element -> StrUtil.trim(element))
                .filter(element -> !element.isEmpty())
                .toList();
    }

    /** Returns this application's rows. */
    List<Row> read() {
        List<Row> rows;
        try {
            rows = requireNonNull(new JdbcTemplate(dataSource)
                    .query("select * from " + table, (ResultSetExtractor<List<Row>>) this::rows));
        } catch (BadSqlGrammarException e) {
            throw new InvalidSettingException(
                    PROPERTY,
                    Text.quote(table) + " cannot be read: "
                            + e.getMostSpecificCause().getMessage(),
                    CREATE_IT);
        }
        if (rows.isEmpty()) {
            log.info("No row of " + table + " has the servername " + Text.quote(application));
        }
        return rows;
    }

    private List<Row> rows(ResultSet result) throws SQLException {
        List<String> columns = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            columns.add(
                    result.getMetaData().getColumnLabel(column).replace("_", "").toLowerCase(Locale.ROOT));
        }
        for (String needed : List.of("servername", "cacheprefix")) {
            if (!columns.contains(needed)) {
                throw new InvalidSettingException(
                        PROPERTY, Text.quote(table) + " has no column " + needed + ".", CREATE_IT);
            }
        }
        List<Row> rows = new ArrayList<>();
        while (result.next()) {
            Map<String, String> cells = new LinkedHashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                String text = StrUtil.trimToEmpty(result.getString(i + 1));
                // Spreadsheets and database tools export a null as this word.
                if (!text.isEmpty() && !text.equalsIgnoreCase("null")) {
                    cells.put(columns.get(i), text);
                }
            }
            if (application.equalsIgnoreCase(cells.get("servername"))) {
                rows.add(new Row(table, cells));
            }
        }
        return rows;
    }
}
