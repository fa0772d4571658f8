package io.github.rankcache.counter.internal;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.view.ViewStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The settings of the counter {@code post}. Left as they are, it has no store, and syncs only when told to. */
final class TestCounter {

    private final Map<String, Double> boards = new HashMap<>();
    private final Map<String, String> scopeColumns = new HashMap<>();
    private @Nullable String table;
    private String idColumn = CounterDefinition.DEFAULT_ID_COLUMN;
    private String countColumn = CounterDefinition.DEFAULT_COUNT_COLUMN;
    private @Nullable String query;
    private @Nullable ViewStore store;
    private @Nullable DataSource dataSource;
    private boolean createTable = true;
    private Duration syncInterval = Duration.ofHours(1);
    private @Nullable Duration oncePer;
    private boolean uniqueVisitors;
    private @Nullable String dailyTable;
    private @Nullable Duration dailyRetention;

    TestCounter table(String value) {
        table = value;
        return this;
    }

    TestCounter idColumn(String value) {
        idColumn = value;
        return this;
    }

    TestCounter countColumn(String value) {
        countColumn = value;
        return this;
    }

    TestCounter query(String value) {
        query = value;
        return this;
    }

    TestCounter store(ViewStore value) {
        store = value;
        return this;
    }

    TestCounter dataSource(@Nullable DataSource value) {
        dataSource = value;
        return this;
    }

    TestCounter createTable(boolean value) {
        createTable = value;
        return this;
    }

    TestCounter syncInterval(Duration value) {
        syncInterval = value;
        return this;
    }

    TestCounter oncePer(Duration value) {
        oncePer = value;
        return this;
    }

    TestCounter uniqueVisitors(boolean value) {
        uniqueVisitors = value;
        return this;
    }

    TestCounter dailyTable(String value) {
        dailyTable = value;
        return this;
    }

    TestCounter dailyRetention(Duration value) {
        dailyRetention = value;
        return this;
    }

    TestCounter board(String board, double points) {
        boards.put(board, points);
        return this;
    }

    TestCounter scopeColumn(String board, String column) {
        scopeColumns.put(board, column);
        return this;
    }

    CounterDefinition build() {
        return new CounterDefinition(
                "post",
                true,
                table,
                idColumn,
                countColumn,
                query,
                store,
                dataSource,
                createTable,
                syncInterval,
                oncePer,
                uniqueVisitors,
                dailyTable,
                dailyRetention,
                boards,
                scopeColumns);
    }
}
