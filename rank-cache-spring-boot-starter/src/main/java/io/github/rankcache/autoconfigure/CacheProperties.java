package io.github.rankcache.autoconfigure;

import io.github.rankcache.cache.internal.codec.naming.FieldCase;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.cache.internal.definition.Preload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;

/**
 * One entry of {@code rankcache.caches}.
 *
 * @param query SQL that gives the rows.
 * @param handler Name of the PreloadHandler bean that gives the rows, instead of a query.
 * @param key Fields whose values make a row's key.
 * @param prefix Start of each Redis key.
 * @param separator Text between the values of a key of several fields. May be empty.
 * @param type How rows are stored: json, hash, list or set.
 * @param valueField For a list or set, the one field to keep instead of the whole row.
 * @param orderBy For a list or set, the order of the query's rows, such as created_at desc.
 * @param limit For a list or set, the number of rows to keep under each key.
 * @param exclude Fields that are not stored. A * or a # matches any text; quote the value in YAML.
 * @param fieldCase How column labels become field names: auto, keep or camel.
 * @param valueHandler Name of the CacheValueHandler bean that reshapes each row.
 * @param keyHandler Name of the CacheKeyHandler bean that names each Redis key.
 * @param preload How all rows are loaded at start-up: wait, background or none.
 * @param reload When to compare the cache with its source: auto to follow it, a duration, a cron or none.
 * @param ttl Time for which a key lives, or none.
 * @param absentTtl Time for which a key without a row is remembered.
 * @param changedColumn Time stamp column by which changed rows are found.
 * @param pollInterval Time between two looks for changed rows.
 * @param local Whether to hold the most-read keys in process too.
 * @param localMaxSize Number of keys to hold in process.
 * @param localTtl Longest time that a key is held in process.
 * @param dataSource Name of the DataSource bean that runs the query.
 */
@ConfigurationPropertiesSource
record CacheProperties(
        @Nullable String query,
        @Nullable String handler,
        @Nullable List<String> key,
        @Nullable String prefix,
        @Nullable String separator,
        @Nullable CacheType type,
        @Nullable String valueField,
        @Nullable String orderBy,
        @Nullable Integer limit,
        @Nullable List<String> exclude,
        @Nullable FieldCase fieldCase,
        @Nullable String valueHandler,
        @Nullable String keyHandler,
        @Nullable Preload preload,
        @Nullable String reload,
        @Nullable String ttl,
        @Nullable Duration absentTtl,
        @Nullable String changedColumn,
        @Nullable Duration pollInterval,
        @Nullable Boolean local,
        @Nullable Integer localMaxSize,
        @Nullable Duration localTtl,
        @Nullable String dataSource) {}
