package io.github.rankcache.internal.support;

import java.io.Serializable;
import java.util.AbstractMap;
import java.util.Collections;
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

    public BindableRow(Map<String, Object> fields, BiFunction<Map<String, Object>, Class<?>, Object> binder) {
        this.fields = Collections.unmodifiableMap(fields);
        this.binder = binder;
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
