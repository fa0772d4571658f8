package io.github.rankcache.view.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.KeyType;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A counter's table as the database describes it. All names are quoted, ready for SQL.
 *
 * @param selfUpdating the columns that an update changes unless it sets them
 */
record Table(String name, String id, KeyType keyType, String count, List<String> selfUpdating) {

    /** Looks the table up, or throws an {@link InvalidSettingException} that names what is missing. */
    static Table describe(CounterDefinition definition, String table, Dialect dialect, Connection connection)
            throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        String name = SqlName.table(definition.property("table"), table).sql(meta);
        try (Statement statement = connection.createStatement();
                ResultSet none = selectNothing(statement, name, definition)) {
            ResultSetMetaData columns = none.getMetaData();
            int id = find(definition.property("id-column"), definition.idColumn(), name, columns, meta);
            int count = find(definition.property("count-column"), definition.countColumn(), name, columns, meta);
            if (count == id || KeyType.of(columns, count) != KeyType.NUMBER) {
                throw new InvalidSettingException(
                        definition.property("count-column"),
                        Names.quote(definition.countColumn()) + " is "
                                + (count == id
                                        ? "the id column."
                                        : "of type " + columns.getColumnTypeName(count) + "."),
                        "Name a column for the total alone, of a whole-number type such as bigint.");
            }
            List<String> selfUpdating = new ArrayList<>();
            for (String column : selfUpdating(dialect, connection, name, columns)) {
                if (!column.equals(columns.getColumnName(count))) {
                    selfUpdating.add(SqlName.quote(column, meta));
                }
            }
            return new Table(
                    name,
                    SqlName.quote(columns.getColumnName(id), meta),
                    KeyType.of(columns, id),
                    SqlName.quote(columns.getColumnName(count), meta),
                    selfUpdating);
        }
    }

    private static ResultSet selectNothing(Statement statement, String name, CounterDefinition definition)
            throws SQLException {
        try {
            return statement.executeQuery("select * from " + name + " where 1 = 0");
        } catch (SQLException e) {
            if (!Sql.isUnknownName(e)) {
                throw e;
            }
            throw new InvalidSettingException(
                    definition.property("table"),
                    Names.quote(definition.table()) + " cannot be read: " + Sql.reason(e),
                    "Name a table that exists, with its schema if need be, and in quotes if it was created with them.");
        }
    }

    private static int find(
            String property, String column, String table, ResultSetMetaData columns, DatabaseMetaData meta)
            throws SQLException {
        String wanted = SqlName.column(property, column).stored(meta);
        List<String> names = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            names.add(columns.getColumnName(i));
        }
        if (names.contains(wanted)) {
            return 1 + names.indexOf(wanted);
        }
        return 1
                + IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equalsIgnoreCase(wanted))
                        .findFirst()
                        .orElseThrow(() -> new InvalidSettingException(
                                property,
                                Names.quote(column) + " is not a column of " + table + ".",
                                "Add it, or use one of: " + String.join(", ", names) + "."));
    }

    private static List<String> selfUpdating(
            Dialect dialect, Connection connection, String table, ResultSetMetaData columns) throws SQLException {
        List<String> found = new ArrayList<>();
        if (dialect.isMySqlFamily()) {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("show columns from " + table)) {
                while (rows.next()) {
                    if (String.valueOf(rows.getString("Extra"))
                            .toLowerCase(Locale.ROOT)
                            .contains("on update")) {
                        found.add(rows.getString("Field"));
                    }
                }
            }
        } else if (dialect == Dialect.H2) {
            try (PreparedStatement statement =
                    connection.prepareStatement("select COLUMN_NAME from INFORMATION_SCHEMA.COLUMNS"
                            + " where TABLE_SCHEMA = ? and TABLE_NAME = ? and COLUMN_ON_UPDATE is not null")) {
                statement.setString(1, columns.getSchemaName(1));
                statement.setString(2, columns.getTableName(1));
                try (ResultSet rows = statement.executeQuery()) {
                    while (rows.next()) {
                        found.add(rows.getString(1));
                    }
                }
            }
        }
        return found;
    }

    /** Returns the statement that adds views (first parameter) to one id (second), and changes nothing else. */
    String addViews() {
        StringBuilder sql = new StringBuilder("update " + name + " set " + count + " = coalesce(" + count + ", 0) + ?");
        selfUpdating.forEach(
                column -> sql.append(", ").append(column).append(" = ").append(column));
        return sql + " where " + id + " = ?";
    }

    /**
     * Returns the statement that reads some totals and the ledger at one instant. A total comes with its parameter's
     * index, since the database may match an id that it spells differently; a ledger row with -1 minus its shard.
     */
    String selectTotals(int ids) {
        StringBuilder sql = new StringBuilder("select -1 - shard, " + Ledger.Row.COLUMNS + Ledger.OF_COUNTER);
        for (int i = 0; i < ids; i++) {
            sql.append(" union all select " + i + ", " + count + ", 0, 0, 0 from " + name + " where " + id + " = ?");
        }
        return sql.toString();
    }
}
