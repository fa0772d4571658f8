package io.github.rankcache.cache;

import java.util.Map;

public interface CacheValueHandler {
    Map<String, Object> apply(Map<String, Object> row);
}
