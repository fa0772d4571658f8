package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.cache.internal.codec.binding.RowBinder;
import io.github.rankcache.cache.internal.codec.values.Origin;
import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.cache.internal.definition.CacheType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON mappers that one node's caches share. A mapper holds every class that it has seen, so none is static: it
 * would keep the application's class loader after the application has stopped.
 */
public final class Codecs {
    private final Supplier<JsonMapper> writing = SingletonSupplier.of(WritingMapper::create);
    private final Map<Origin, RowBinder> binders = new ConcurrentHashMap<>();
    private final @Nullable ZoneId sqlZone;
    private final @Nullable ZoneId hibernateZone;

    /** Hibernate moves an entity's local times between the JVM's zone and {@code hibernateZone}. */
    public Codecs(@Nullable ZoneId sqlZone, @Nullable ZoneId hibernateZone) {
        this.sqlZone = sqlZone;
        this.hibernateZone = hibernateZone;
    }

    public RowWriter writer(CacheDefinition definition) {
        return new RowWriter(writing.get(), definition);
    }

    /** For a list or set, {@code type} is that of an element. See {@link RowBinder#reader}. */
    public Decoder decoder(CacheDefinition definition, Class<?> type, Supplier<List<String>> columns) {
        Origin origin = definition.handler() != null
                ? Origin.HANDLER
                : definition.valueHandler() != null ? Origin.RESHAPED_QUERY : Origin.QUERY;
        return new Decoder(
                definition.type(),
                definition.valueField() != null,
                type,
                binder(origin).reader(type, columns));
    }

    /** Returns a decoder for rows that come from no cache, and so have no columns. */
    public Decoder decoder(Class<?> type) {
        return new Decoder(CacheType.JSON, false, type, binder(Origin.HANDLER).reader(type, List::of));
    }

    private RowBinder binder(Origin origin) {
        return binders.computeIfAbsent(origin, unused -> new RowBinder(origin, sqlZone, hibernateZone));
    }
}
