package io.github.rankcache.cache;

import java.util.List;
import java.util.stream.Stream;

public interface ReadThroughHandler<T> extends PreloadHandler<T> {
    Stream<T> load(List<CacheKey> keys);
}
