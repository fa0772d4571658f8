package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.cache.internal.definition.HostBean;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.internal.support.Text;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a source's row into its key and its stored form: value handler, then key, then exclusions. */
public final class RowEncoder {
    private final CacheDefinition definition;
    private final CacheKeys keys;
    private final RowWriter writer;
    private final Function<String, Boolean> excluded;
    private final Function<String, String> loose = Fields.remembering(Fields::loose);

    /** Takes the outcome of each row. */
    public interface Sink {
        void accept(ResolvedKey target, StoredValue row);

        /** Takes a row that is left out on purpose, or holds nothing. */
        void skip();

        /** Takes a row that has no usable key. If no row has one, the set-up is wrong. */
        void keyless(String why);
    }

    public RowEncoder(CacheDefinition definition, CacheKeys keys, RowWriter writer) {
        this.writer = writer;
        this.definition = definition;
        this.keys = keys;
        this.excluded = Fields.matcher(definition.exclude());
    }

    /** Encodes a row, which it may change. */
    public void encode(Map<String, Object> source, Sink sink) {
        Map<String, Object> row = source;
        HostBean<CacheValueHandler> handler = definition.valueHandler();
        if (handler != null) {
            Map<String, Object> reshaped = handler.get().apply(source);
            if (reshaped == null) {
                sink.skip();
                return;
            }
            row = new LinkedHashMap<>(reshaped);
            row.values().removeIf(Objects::isNull);
        }
        List<String> parts = new ArrayList<>(definition.key().size());
        for (String field : definition.key()) {
            Object part = field(row, field);
            if (part == null) {
                sink.keyless(field + " is null or missing among " + Text.quote(row.keySet()));
                return;
            }
            try {
                parts.add(Ids.text(
                        part instanceof LocalDate || part instanceof java.sql.Date ? part.toString() : part, "key"));
            } catch (IllegalArgumentException e) {
                sink.keyless(field + " is unusable: " + e.getMessage());
                return;
            }
        }
        ResolvedKey target = keys.resolve(new CacheKey(parts));
        StoredValue value = value(row);
        if (value.isNone()) {
            sink.skip();
        } else {
            sink.accept(target, value);
        }
    }

    private StoredValue value(Map<String, Object> row) {
        String valueField = definition.valueField();
        if (valueField != null) {
            Object only = field(row, valueField);
            return only == null ? StoredValue.NONE : new StoredValue(List.of(writer.text(only)));
        }
        if (!definition.exclude().isEmpty()) {
            row.keySet().removeIf(excluded::apply);
        }
        if (definition.type() != CacheType.HASH) {
            return new StoredValue(List.of(writer.json(row)));
        }
        List<byte[]> parts = new ArrayList<>(2 * row.size());
        row.forEach((name, value) -> {
            parts.add(writer.text(name));
            parts.add(writer.text(value));
        });
        return new StoredValue(parts);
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
}
