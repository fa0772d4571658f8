package io.github.rankcache.rank.internal.source;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.sql.ConnectionLimit;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.support.Ids;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the ids that a board's {@code hidden-query} gives. */
public final class HiddenQuery {
    private final BoardQuery query;

    public HiddenQuery(Database database, String sql, String property) {
        this.query = new BoardQuery(database, sql, property, "Select one column named id, and use no parameters.");
    }

    /** Hands over the ids as they are read, without those that no board can hold. */
    public void read(StopToken stop, Consumer<String> ids) {
        query.read(stop, query.sql(), Map.of(), 0, () -> {}, rows -> readRows(stop, rows, ids));
    }

    /** Throws an {@link InvalidSettingException} if the database refuses the query, or it has no column id. */
    public void check(StopToken stop) {
        query.check(stop, Map.of(), rows -> readRows(stop, rows, id -> {}));
    }

    private boolean readRows(StopToken stop, ResultSet rows, Consumer<String> ids) throws SQLException {
        ResultSetMetaData meta = rows.getMetaData();
        BoardQuery.TextColumn column = query.text(meta, query.required(meta, "id"));
        while (rows.next()) {
            stop.checkpoint();
            String id = column.read(rows);
            if (id != null && id.length() <= Ids.MAX_LENGTH) {
                ids.accept(id);
            }
        }
        return true;
    }

    public ConnectionLimit pool() {
        return query.database().limit();
    }
}
