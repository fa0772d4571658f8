package io.github.rankcache.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.cache.internal.DetailsReader;
import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.feed.RowLookup;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.sql.QueryText;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Gives a board the rows of the cache that its {@code details} names.
 *
 * @param cache null for a cache that the preload table defines
 */
record BoardDetails(
        String name,
        Supplier<DetailsReader> reader,
        @Nullable CacheProperties cache,
        Node node,
        HostBeans hostBeans) implements DetailsSource {
    @Override
    public Function<List<String>, Rows> send(List<String> likelyIds) {
        DetailsReader.Pending pending = reader.get().send(likelyIds);
        return ids -> {
            DetailsReader.Rows rows = pending.finish(ids);
            return new Rows(rows.found(), rows.partial());
        };
    }

    @Override
    public RowLookup lookup() {
        return reader.get().lookup().orElseGet(DetailsSource.super::lookup);
    }

    @Override
    public boolean hasField(String field) {
        if (cache == null
                || cache.query() == null
                || cache.valueHandler() != null
                || (cache.exclude() != null && Fields.matcher(cache.exclude()).apply(field))) {
            return false;
        }
        Database database =
                node.database(hostBeans.dataSource("rankcache.caches." + name + ".data-source", cache.dataSource()));
        String noRows = QueryText.noRows(QueryText.forJdbc(cache.query(), database.dialect()));
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        List<String> columns = database.limit()
                .forCaller(() -> requireNonNull(
                        jdbc.query(connection -> connection.prepareStatement(noRows), BoardDetails::labels)));
        return Fields.find(columns, field).isPresent();
    }

    private static List<String> labels(ResultSet rows) throws SQLException {
        List<String> labels = new ArrayList<>();
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            labels.add(rows.getMetaData().getColumnLabel(column));
        }
        return labels;
    }
}
