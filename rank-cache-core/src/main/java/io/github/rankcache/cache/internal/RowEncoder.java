package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Names;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a source's row into its key and its stored form: value handler, then key, then exclusions. */
final class RowEncoder {
    private final CacheDefinition definition;
    private final Keys keys;
    private final Function<String, Boolean> excluded;
    private final Function<String, String> loose = Fields.remembering(Fields::loose);

    /** Takes the outcome of each row. */
    interface Sink {
        void accept(Target target, Value row);

        void skip(String why);
    }

    RowEncoder(CacheDefinition definition, Keys keys) {
        this.definition = definition;
        this.keys = keys;
        this.excluded = Fields.matcher(definition.exclude());
    }

    /** Encodes a row, which it may change. */
    void encode(Map<String, Object> source, Sink sink) {
        Map<String, Object> row = source;
        HostBean<CacheValueHandler> handler = definition.valueHandler();
        if (handler != null) {
            Map<String, Object> reshaped = handler.get().apply(source);
            if (reshaped == null) {
                sink.skip("the value handler returned null");
                return;
            }
            row = new LinkedHashMap<>(reshaped);
            row.values().removeIf(Objects::isNull);
        }
        List<String> parts = new ArrayList<>(definition.key().size());
        for (String field : definition.key()) {
            Object part = field(row, field);
            if (part == null) {
                sink.skip("key field " + field + " is null or missing among " + Names.quote(row.keySet()));
                return;
            }
            try {
                parts.add(Ids.text(
                        part instanceof LocalDate || part instanceof java.sql.Date ? part.toString() : part, "key"));
            } catch (IllegalArgumentException e) {
                sink.skip("key field " + field + " is unusable. " + e.getMessage());
                return;
            }
        }
        Target target = keys.target(new CacheKey(parts));
        Value value = value(row);
        if (value.isNone()) {
            sink.skip(Names.quote(target.redisKey()) + " has nothing to store");
        } else {
            sink.accept(target, value);
        }
    }

    private Value value(Map<String, Object> row) {
        String valueField = definition.valueField();
        if (valueField != null) {
            Object only = field(row, valueField);
            return only == null ? Value.NONE : new Value(List.of(bytes(only)));
        }
        if (!definition.exclude().isEmpty()) {
            row.keySet().removeIf(excluded::apply);
        }
        if (definition.type() != CacheType.HASH) {
            return new Value(List.of(CacheJson.MAPPER.writeValueAsBytes(row)));
        }
        List<byte[]> parts = new ArrayList<>(2 * row.size());
        row.forEach((name, value) -> {
            parts.add(bytes(name));
            parts.add(bytes(value));
        });
        return new Value(parts);
    }

    private @Nullable Object field(Map<String, Object> row, String name) {
        Object exact = row.get(name);
        if (exact != null) {
            return exact;
        }
        String wanted = loose.apply(name);
        for (Map.Entry<String, Object> field : row.entrySet()) {
            if (loose.apply(field.getKey()).equals(wanted)) {
                return field.getValue();
            }
        }
        return null;
    }

    private static byte[] bytes(Object value) {
        return CacheJson.text(value).getBytes(StandardCharsets.UTF_8);
    }
}
