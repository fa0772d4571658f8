package io.github.rankcache.cache;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;

public interface PreloadedCache<T> {
    Optional<T> get(Object key);

    <K> Map<K, T> getAll(Collection<K> keys);

    void refresh(Object key);

    void evict(Object key);
}
