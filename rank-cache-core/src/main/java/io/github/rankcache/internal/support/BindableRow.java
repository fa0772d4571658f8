package io.github.rankcache.internal.support;

import java.io.Serializable;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** An unmodifiable row that can also be read as an object of the caller's class. */
public final class BindableRow extends AbstractMap<String, Object> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final transient Map<String, Object> fields;
    private final transient BiFunction<Map<String, Object>, Class<?>, Object> binder;
    private final transient boolean changeable;

    public BindableRow(Map<String, Object> fields, BiFunction<Map<String, Object>, Class<?>, Object> binder) {
        this.fields = Collections.unmodifiableMap(fields);
        this.binder = binder;
        this.changeable = fields.values().stream()
                .anyMatch(value -> value instanceof Map
                        || value instanceof Collection
                        || value instanceof byte[]
                        || value instanceof Date);
    }

    /** Binds a map that no cache made. The caches provide it, through spring.factories. */
    public interface PlainBinder extends BiFunction<Map<String, Object>, Class<?>, Object> {}

    public static BindableRow of(Map<String, Object> fields) {
        return fields instanceof BindableRow row
                ? row
                : new BindableRow(
                        fields,
                        SpringFactoriesLoader.loadFactories(PlainBinder.class, BindableRow.class.getClassLoader())
                                .get(0));
    }

    public <T> T as(Class<T> type) {
        return type.cast(binder.apply(fields, type));
    }

    /** Tells whether a value is a list, an array or something else that a caller could change. */
    public boolean isChangeable() {
        return changeable;
    }

    public BindableRow copy() {
        return new BindableRow(copyFields(fields), binder);
    }

    private static <K> Map<K, Object> copyFields(Map<K, ?> fields) {
        Map<K, Object> copy = new LinkedHashMap<>();
        fields.forEach((name, value) -> copy.put(name, copyValue(value)));
        return copy;
    }

    @SuppressWarnings("JavaUtilDate") // An application's own registry may give any value.
    private static @Nullable Object copyValue(@Nullable Object value) {
        if (value instanceof Map<?, ?> fields) {
            return copyFields(fields);
        }
        if (value instanceof Collection<?> elements) {
            Collection<@Nullable Object> copy = value instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
            elements.forEach(element -> copy.add(copyValue(element)));
            return copy;
        }
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof Date date ? date.clone() : value;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
        return fields.get(name);
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
        return fields.entrySet();
    }

    /** A session or a cache of the application stores the plain map. */
    private Object writeReplace() {
        return fields;
    }
}
