package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.ReadThroughHandler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** Rows from one of the host's beans. */
final class HandlerSource implements Source {
    private static final TypeReference<LinkedHashMap<String, Object>> FIELDS = new TypeReference<>() {};

    private final HostBean<PreloadHandler<?>> handler;
    private final Function<String, String> fieldName;

    HandlerSource(HostBean<PreloadHandler<?>> handler, FieldCase fieldCase) {
        this.handler = handler;
        this.fieldName = Fields.remembering(fieldCase::apply);
    }

    @Override
    public void prepare() {
        handler.get();
    }

    @Override
    public boolean loadsKeys() {
        return handler.get() instanceof ReadThroughHandler;
    }

    @Override
    public void readAll(Consumer<Map<String, Object>> rows) {
        consume(handler.get().loadAll(), rows);
    }

    @Override
    public void read(List<CacheKey> keys, Consumer<Map<String, Object>> rows) {
        consume(((ReadThroughHandler<?>) handler.get()).load(keys), rows);
    }

    private void consume(@Nullable Stream<?> stream, Consumer<Map<String, Object>> rows) {
        if (stream == null) {
            throw new RankCacheException("Handler " + handler.name() + " returned null instead of a stream");
        }
        try (stream) {
            stream.sequential().forEachOrdered(row -> rows.accept(fields(row)));
        }
    }

    private Map<String, Object> fields(@Nullable Object row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        if (row != null) {
            Map<?, ?> given = row instanceof Map<?, ?> map ? map : CacheJson.MAPPER.convertValue(row, FIELDS);
            given.forEach((name, value) -> {
                if (value != null) {
                    fields.put(fieldName.apply(String.valueOf(name)), value);
                }
            });
        }
        return fields;
    }
}
