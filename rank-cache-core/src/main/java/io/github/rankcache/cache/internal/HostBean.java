package io.github.rankcache.cache.internal;

import org.springframework.util.function.SingletonSupplier;
import java.util.function.Supplier;

/**
 * One of the host's beans. It is looked up when it is first needed, so that it may depend on the caches.
 *
 * @param type the bean's class, as far as that is known without creating it
 */
public record HostBean<T>(String name, Class<?> type, Supplier<? extends T> lookup) {
    public HostBean {
        lookup = SingletonSupplier.of(lookup);
    }

    public static <T> HostBean<T> of(T bean) {
        return new HostBean<>(bean.getClass().getName(), bean.getClass(), () -> bean);
    }

    T get() {
        return lookup.get();
    }
}
