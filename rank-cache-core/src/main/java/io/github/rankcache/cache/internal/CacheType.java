package io.github.rankcache.cache.internal;

import java.util.Locale;

/** How a cache's values are held in Redis. */
public enum CacheType {
    JSON("string"),
    HASH("hash"),
    LIST("list"),
    SET("set");

    private final String redisType;

    CacheType(String redisType) {
        this.redisType = redisType;
    }

    String redisType() {
        return redisType;
    }

    /** Tells whether a key holds all the rows that share it. */
    boolean isCollection() {
        return this == LIST || this == SET;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
