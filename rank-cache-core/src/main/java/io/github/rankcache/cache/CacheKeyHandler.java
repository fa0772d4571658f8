package io.github.rankcache.cache;

public interface CacheKeyHandler {
    String redisKey(String prefix, CacheKey key);
}
