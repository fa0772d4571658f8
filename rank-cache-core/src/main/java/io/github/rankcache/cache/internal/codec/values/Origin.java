package io.github.rankcache.cache.internal.codec.values;

/** Where a cache's rows come from, which decides what a stored value means to a class that could read it two ways. */
public enum Origin {
    /** Values are those of the columns: a code for an enum, ISO text for a date. */
    QUERY,
    /** As {@link #QUERY}, but a value handler may have converted any of them already. */
    RESHAPED_QUERY,
    /** Values are as Jackson wrote the handler's objects. */
    HANDLER
}
