package io.github.rankcache.cache;

/**
 * Names a cache's keys in Redis, where a prefix and a separator are not enough. Implemented by a bean that the cache's
 * {@code key-handler} property names.
 */
@FunctionalInterface
public interface CacheKeyHandler {
    /**
     * Returns the whole Redis key, which is not empty. It is called on every read from Redis, so it must be quick, and
     * give the same answer on every node and different answers for different keys.
     *
     * @param prefix the cache's {@code prefix}, to use or to ignore
     */
    String redisKey(String prefix, CacheKey key);
}
