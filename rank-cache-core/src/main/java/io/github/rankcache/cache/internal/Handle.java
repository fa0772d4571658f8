package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.PreloadedCache;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cache as one Java type. It finds its cache on first use, since the preload table is read only at start-up. */
final class Handle<T> implements PreloadedCache<T> {
    private final Supplier<Cache> lookup;
    private final Class<?> type;

    /** Not volatile: its fields are final, and finding it twice does no harm. */
    private @Nullable Bound bound;

    private record Bound(Cache cache, Decoder decoder) {}

    /** For a list or set, {@code type} is that of an element. */
    Handle(Supplier<Cache> lookup, Class<?> type) {
        this.lookup = lookup;
        this.type = type;
    }

    /** Throws if there is no such cache. */
    void check() {
        bound();
    }

    private Bound bound() {
        Bound known = bound;
        if (known == null) {
            Cache cache = lookup.get();
            known = new Bound(cache, cache.decoder(type));
            bound = known;
        }
        return known;
    }

    @Override
    @SuppressWarnings("unchecked") // the decoder makes a T
    public Optional<T> get(Object key) {
        Bound known = bound();
        return (Optional<T>) known.cache().get(key, known.decoder());
    }

    @Override
    @SuppressWarnings("unchecked") // the decoder makes a T
    public <K> Map<K, T> getAll(Collection<K> keys) {
        Bound known = bound();
        return (Map<K, T>) known.cache().getAll(keys, known.decoder());
    }

    @Override
    public void refresh(Object key) {
        bound().cache().refresh(key);
    }

    @Override
    public void evict(Object key) {
        bound().cache().evict(key);
    }
}
