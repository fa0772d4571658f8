package io.github.rankcache.autoconfigure;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of {@code rankcache.views}.
 *
 * @param table Table that holds the totals.
 * @param idColumn Column that identifies a row.
 * @param countColumn Column that views are added to.
 * @param store Name of the ViewStore bean that holds the totals, instead of a table.
 * @param dailyTable Table that holds the views of each id by day. It is created if it is missing.
 * @param dailyRetention How long the daily table keeps a day, such as 90d, or none.
 * @param syncInterval Time between two writes to the table or store.
 * @param oncePer Time within which further views of an item by one visitor are not counted, or none.
 * @param uniqueVisitors Whether to estimate the distinct visitors of each item.
 * @param boards Points that a counted view adds, by board name.
 * @param path Pattern with an {id} variable. Successful requests that match it are counted.
 * @param method HTTP method of the requests to count.
 * @param ignoreUserAgents Regular expression for the User-Agent headers that are not counted.
 * @param browsersOnly Whether to also leave out requests with no User-Agent, or that of a tool or an HTTP library. With
 *     auto, only those of tools and libraries are, and only from HTML pages.
 * @param dataSource Name of the DataSource bean that has the table.
 */
@ConfigurationPropertiesSource
record ViewProperties(
        @Nullable String table,
        @Nullable String idColumn,
        @Nullable String countColumn,
        @Nullable String store,
        @Nullable String dailyTable,
        @Nullable String dailyRetention,
        @Nullable Duration syncInterval,
        @Nullable String oncePer,
        @Nullable Boolean uniqueVisitors,
        @DefaultValue Map<String, Double> boards,
        @Nullable String path,
        @Nullable String method,
        @Nullable String ignoreUserAgents,
        @Nullable String browsersOnly,
        @Nullable String dataSource) {}
