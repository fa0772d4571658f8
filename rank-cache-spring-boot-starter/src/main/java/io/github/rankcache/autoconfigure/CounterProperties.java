package io.github.rankcache.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One entry of {@code rankcache.counters}.
 *
 * @param table Table that holds the totals.
 * @param idColumn Column that identifies a row.
 * @param countColumn Column that amounts are added to. Required with a table.
 * @param query SQL that the column follows, with the columns id and total.
 * @param store Name of the ViewStore bean that holds the totals, instead of a table.
 * @param syncInterval Time between two writes to the table or store.
 * @param dataSource Name of the DataSource bean that has the table.
 */
@ConfigurationPropertiesSource
record CounterProperties(
        @Nullable String table,
        @Nullable String idColumn,
        @Nullable String countColumn,
        @Nullable String query,
        @Nullable String store,
        @Nullable Duration syncInterval,
        @Nullable String dataSource) {}
