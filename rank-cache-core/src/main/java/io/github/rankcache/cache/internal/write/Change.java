package io.github.rankcache.cache.internal.write;

import io.github.rankcache.cache.internal.keys.ResolvedKey;

/** What a {@code refresh} or {@code evict} has yet to do in Redis. */
record Change(ResolvedKey key, Action action) {
    enum Action {
        EVICT,
        EVICT_AND_LOAD,
        RELOAD_ALL
    }
}
