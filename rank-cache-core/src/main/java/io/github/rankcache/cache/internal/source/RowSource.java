package io.github.rankcache.cache.internal.source;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.settings.InvalidSettingException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Where a cache's rows come from. Each row is a new map of its fields that are not null. */
public interface RowSource {
    /** Finds the bean or checks the query. Throws an {@link InvalidSettingException} if the definition cannot work. */
    void prepare();

    /** Tells whether {@link #read} can be called. */
    boolean loadsKeys();

    /** As {@link #loadsKeys}, but true if only the database could tell. */
    default boolean mayLoadKeys() {
        return loadsKeys();
    }

    /** Reads every row, in constant memory. */
    void readAll(StopToken token, Consumer<Map<String, Object>> rows);

    /** Reads the rows of some keys, in this thread's transaction if it has one. It may give other rows too. */
    void read(List<CacheKey> keys, Consumer<Map<String, Object>> rows);

    /** Returns the keys of the rows that the source takes these keys for, if they may be spelt otherwise. */
    default List<CacheKey> spellings(List<CacheKey> keys) {
        return List.of();
    }
}
