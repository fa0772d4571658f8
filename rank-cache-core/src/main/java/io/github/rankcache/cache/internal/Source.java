package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.InvalidSettingException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Where a cache's rows come from. Each is a new map of its fields that are not null. */
interface Source {
    /** Finds the beans or checks the query. Throws an {@link InvalidSettingException} if the definition cannot work. */
    void prepare();

    /** Tells whether {@link #read} can be called. */
    boolean loadsKeys();

    /** Reads every row, in constant memory. */
    void readAll(Consumer<Map<String, Object>> rows);

    /** Reads the rows of some keys, through this thread's transaction if it has one. Other rows may come too. */
    void read(List<CacheKey> keys, Consumer<Map<String, Object>> rows);
}
