package io.github.rankcache.cache;

import java.util.stream.Stream;

public interface PreloadHandler<T> {
    Stream<T> loadAll();
}
