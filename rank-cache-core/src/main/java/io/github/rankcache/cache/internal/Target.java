package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.CacheKey;

/** A key as callers know it, and the name of its value in Redis. */
record Target(CacheKey key, String redisKey) {}
