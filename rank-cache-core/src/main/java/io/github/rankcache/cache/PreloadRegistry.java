package io.github.rankcache.cache;

import java.util.List;
import java.util.Set;

public interface PreloadRegistry {
    <T> PreloadedCache<T> cache(String name, Class<T> type);

    <T> PreloadedCache<List<T>> list(String name, Class<T> element);

    <T> PreloadedCache<Set<T>> set(String name, Class<T> element);

    Set<String> names();

    LoadReport reload(String name);
}
