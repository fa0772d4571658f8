package io.github.rankcache.autoconfigure;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;

/**
 * Everything under {@code rankcache}. What the host did not set is null, here and in the entries, since the defaults
 * belong to the core's definitions.
 *
 * @param enabled Whether to set rank-cache up. When false, it defines no beans.
 * @param namespace First part of every Redis key and channel. Applications with the same namespace share their data.
 *     Defaults to spring.application.name.
 * @param zone Time zone in which days, weeks and months begin, and crons fire.
 * @param flushInterval Longest time that a write is held in memory before it is sent.
 * @param timeout Longest time that a caller waits for Redis.
 * @param maxBuffered Number of distinct unsent entries that may be held in memory.
 * @param startupTimeout Total time that start-up waits for preloads and rebuilds, which then continue in the
 *     background.
 * @param leaseTime Time for which a lock, a running task or a shared job stays with a node that has died.
 * @param dataSource Name of the DataSource bean to use. Defaults to the primary one.
 * @param createTable Whether to create the rankcache_sync table when a counter needs it and it is missing.
 * @param preloadTable Table whose rows define caches, such as cache_preload.
 * @param queries SQL by id, for the queryid column of the preload table.
 * @param boards Rankings by name.
 * @param views View counters by name.
 * @param caches Caches by name.
 * @param tasks Delayed tasks.
 */
@ConfigurationProperties(RankCacheProperties.PREFIX)
record RankCacheProperties(
        @Nullable Boolean enabled,
        @Nullable String namespace,
        @Nullable ZoneId zone,
        @Nullable Duration flushInterval,
        @Nullable Duration timeout,
        @Nullable Integer maxBuffered,
        @Nullable Duration startupTimeout,
        @Nullable Duration leaseTime,
        @Nullable String dataSource,
        @Nullable Boolean createTable,
        @Nullable String preloadTable,
        Map<String, String> queries,
        Map<String, BoardProperties> boards,
        Map<String, ViewProperties> views,
        Map<String, CacheProperties> caches,
        @NestedConfigurationProperty TaskProperties tasks) {
    static final String PREFIX = "rankcache";
}
