package io.github.rankcache.cache;

import io.github.rankcache.internal.Ids;
import java.util.Arrays;
import java.util.List;

public record CacheKey(List<String> parts) {
    public CacheKey {
        parts = List.copyOf(parts);
    }

    public static CacheKey of(Object... parts) {
        return new CacheKey(
                Arrays.stream(parts).map(part -> Ids.text(part, "key")).toList());
    }
}
