package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.CacheKeyHandler;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Json;
import io.github.rankcache.internal.Schedule;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * Everything that is configured about one cache, with its defaults filled in, and checked.
 *
 * @param property names one of the cache's settings in an error, such as "key", by where it was written
 * @param prefix null for the default, which needs the namespace
 * @param ttl null for none
 */
public record CacheDefinition(
        String name,
        UnaryOperator<String> property,
        @Nullable String query,
        @Nullable DataSource dataSource,
        @Nullable HostBean<PreloadHandler<?>> handler,
        List<String> key,
        @Nullable String prefix,
        String separator,
        CacheType type,
        @Nullable String valueField,
        List<String> orderBy,
        @Nullable Integer limit,
        List<String> exclude,
        FieldCase fieldCase,
        @Nullable HostBean<CacheValueHandler> valueHandler,
        @Nullable HostBean<CacheKeyHandler> keyHandler,
        Preload preload,
        Schedule reload,
        @Nullable Duration ttl,
        Duration absentTtl,
        @Nullable String changedColumn,
        Duration pollInterval,
        boolean local,
        int localMaxSize,
        Duration localTtl) {

    public CacheDefinition {
        key = List.copyOf(key);
        orderBy = List.copyOf(orderBy);
        exclude = List.copyOf(exclude);
    }

    public static CacheDefinitionBuilder named(String name) {
        return new CacheDefinitionBuilder(name);
    }

    int maxElements() {
        return limit == null ? Integer.MAX_VALUE : limit;
    }

    /** Changes with any setting that shapes what is stored. */
    String fingerprint() {
        List<String> beans = Stream.of(handler, valueHandler, keyHandler)
                .map(bean -> bean == null ? "" : bean.name())
                .toList();
        return DigestUtils.md5DigestAsHex(Json.MAPPER.writeValueAsBytes(Arrays.asList(
                query, beans, key, prefix, separator, type, valueField, orderBy, limit, exclude, fieldCase, ttl)));
    }

    InvalidSettingException invalid(String setting, String problem, String fix) {
        return new InvalidSettingException(property.apply(setting), problem, fix);
    }
}
