package io.github.rankcache.test.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.ReadThroughHandler;
import io.github.rankcache.internal.settings.Names;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** In a slice that has no {@code DataSource}, leaves out the settings that need one, once they have been checked. */
final class WithoutSql implements BeanPostProcessor {
    private static final String NO_ROWS = "rankCacheNoRows";

    private final ConfigurableListableBeanFactory beans;

    WithoutSql(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!name.equals("rankCacheProperties")
                || beans.getBeanNamesForType(DataSource.class, true, false).length > 0) {
            return bean;
        }
        beans.registerSingleton(NO_ROWS, new NoRows());
        Settings all = new Settings(bean).remove("dataSource", "preloadTable");
        Map<String, Object> emptyCaches = new HashMap<>();
        all.entries("caches").forEach((cache, settings) -> {
            if (!new Settings(settings).has("handler")) {
                emptyCaches.put(cache, settings);
            }
        });
        Names<Object> empty = new Names<>("cache", emptyCaches);
        return all.change("caches", WithoutSql::cache)
                .change("boards", board -> board(board, empty))
                .change("views", views -> counter(views).remove("dailyTable", "dailyRetention"))
                .change("counters", counter -> counter(counter).remove("query"))
                .build();
    }

    private static Settings cache(Settings cache) {
        return cache.has("handler")
                ? cache.remove("dataSource")
                : cache.remove(
                                "query",
                                "changedColumn",
                                "pollInterval",
                                "orderBy",
                                "fieldCase",
                                "valueHandler",
                                "dataSource")
                        .set("handler", NO_ROWS);
    }

    /** Details from an empty cache would hide every id. */
    private static Settings board(Settings board, Names<Object> emptyCaches) {
        if (emptyCaches.find((String) board.values.get("details")) != null) {
            board.remove("details");
        }
        board.remove("query", "hiddenQuery", "scopeColumn", "dataSource");
        return board.has("source") ? board : board.remove("rebuild");
    }

    private static Settings counter(Settings counter) {
        counter.remove("table", "idColumn", "countColumn", "dataSource");
        return counter.has("store") ? counter : counter.remove("syncInterval");
    }

    private static final class NoRows implements ReadThroughHandler<Object> {
        @Override
        public Stream<Object> loadAll() {
            return Stream.empty();
        }

        @Override
        public Stream<Object> load(List<CacheKey> keys) {
            return Stream.empty();
        }
    }

    /** A copy that can be changed of one of the starter's property records, which are not public. */
    private static final class Settings {
        private final Class<?> type;
        private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

        Settings(Object properties) {
            this.type = properties.getClass();
            DirectFieldAccessor fields = new DirectFieldAccessor(properties);
            for (RecordComponent component : type.getRecordComponents()) {
                values.put(component.getName(), fields.getPropertyValue(component.getName()));
            }
        }

        boolean has(String name) {
            return values.get(name) != null;
        }

        Settings set(String name, @Nullable Object value) {
            values.put(name, value);
            return this;
        }

        Settings remove(String... names) {
            Stream.of(names).forEach(name -> set(name, null));
            return this;
        }

        Map<String, Object> entries(String name) {
            Map<String, Object> entries = new LinkedHashMap<>();
            ((Map<?, ?>) requireNonNull(values.get(name))).forEach((key, entry) -> entries.put((String) key, entry));
            return entries;
        }

        Settings change(String name, Function<Settings, Settings> change) {
            Map<String, Object> entries = entries(name);
            entries.replaceAll((key, entry) -> change.apply(new Settings(entry)).build());
            return set(name, entries);
        }

        Object build() {
            return BeanUtils.instantiateClass(
                    BeanUtils.getResolvableConstructor(type), values.values().toArray());
        }
    }
}
