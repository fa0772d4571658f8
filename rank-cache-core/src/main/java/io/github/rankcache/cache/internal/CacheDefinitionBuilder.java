package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.CacheKeyHandler;
import io.github.rankcache.cache.CacheValueHandler;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Collects a cache's settings. Each default is written here, and nowhere else. */
public final class CacheDefinitionBuilder {
    private final String name;
    private UnaryOperator<String> property;
    private @Nullable String query;
    private @Nullable DataSource dataSource;
    private @Nullable HostBean<PreloadHandler<?>> handler;
    private List<String> key = List.of("id");
    private @Nullable String prefix;
    private String separator = ":";
    private CacheType type = CacheType.JSON;
    private @Nullable String valueField;
    private List<String> orderBy = List.of();
    private @Nullable Integer limit;
    private List<String> exclude = List.of();
    private FieldCase fieldCase = FieldCase.AUTO;
    private @Nullable HostBean<CacheValueHandler> valueHandler;
    private @Nullable HostBean<CacheKeyHandler> keyHandler;
    private Preload preload = Preload.WAIT;
    private @Nullable String reload;
    private @Nullable String ttl;
    private Duration absentTtl = Duration.ofMinutes(1);
    private @Nullable String changedColumn;
    private Duration pollInterval = Duration.ofSeconds(5);
    private boolean local;
    private int localMaxSize = 10_000;
    private Duration localTtl = Duration.ofSeconds(10);

    CacheDefinitionBuilder(String name) {
        this.name = name;
        this.property = setting -> "rankcache.caches." + name + "." + setting;
    }

    /** Sets how errors name a setting, for a cache that is not defined by properties alone. */
    public CacheDefinitionBuilder property(UnaryOperator<String> property) {
        this.property = property;
        return this;
    }

    public CacheDefinitionBuilder query(String query) {
        this.query = StringUtils.trimTrailingCharacter(query.strip(), ';').strip();
        return this;
    }

    /** Sets where a query runs; for a handler, the pool to spare while Redis is away. */
    public CacheDefinitionBuilder dataSource(@Nullable DataSource dataSource) {
        this.dataSource = dataSource;
        return this;
    }

    public CacheDefinitionBuilder handler(HostBean<PreloadHandler<?>> handler) {
        this.handler = handler;
        return this;
    }

    public CacheDefinitionBuilder key(List<String> key) {
        this.key = stripped(key);
        return this;
    }

    public CacheDefinitionBuilder prefix(String prefix) {
        this.prefix = prefix;
        return this;
    }

    public CacheDefinitionBuilder separator(String separator) {
        this.separator = separator;
        return this;
    }

    public CacheDefinitionBuilder type(CacheType type) {
        this.type = type;
        return this;
    }

    public CacheDefinitionBuilder valueField(String valueField) {
        this.valueField = valueField.strip();
        return this;
    }

    public CacheDefinitionBuilder orderBy(String orderBy) {
        this.orderBy = stripped(List.of(orderBy.split(",", -1)));
        return this;
    }

    public CacheDefinitionBuilder limit(int limit) {
        this.limit = limit;
        return this;
    }

    /** Sets the fields to leave out. An empty list is what YAML makes of a pattern that it took for a comment. */
    public CacheDefinitionBuilder exclude(List<String> exclude) {
        this.exclude = exclude.isEmpty() ? List.of("") : stripped(exclude);
        return this;
    }

    public CacheDefinitionBuilder fieldCase(FieldCase fieldCase) {
        this.fieldCase = fieldCase;
        return this;
    }

    public CacheDefinitionBuilder valueHandler(HostBean<CacheValueHandler> valueHandler) {
        this.valueHandler = valueHandler;
        return this;
    }

    public CacheDefinitionBuilder keyHandler(HostBean<CacheKeyHandler> keyHandler) {
        this.keyHandler = keyHandler;
        return this;
    }

    public CacheDefinitionBuilder preload(Preload preload) {
        this.preload = preload;
        return this;
    }

    /** Sets a duration, a cron or {@code none}. */
    public CacheDefinitionBuilder reload(String reload) {
        this.reload = reload;
        return this;
    }

    /** Sets a duration or {@code none}. */
    public CacheDefinitionBuilder ttl(String ttl) {
        this.ttl = ttl;
        return this;
    }

    public CacheDefinitionBuilder absentTtl(Duration absentTtl) {
        this.absentTtl = absentTtl;
        return this;
    }

    public CacheDefinitionBuilder changedColumn(String changedColumn) {
        this.changedColumn = changedColumn.strip();
        return this;
    }

    public CacheDefinitionBuilder pollInterval(Duration pollInterval) {
        this.pollInterval = pollInterval;
        return this;
    }

    public CacheDefinitionBuilder local(boolean local) {
        this.local = local;
        return this;
    }

    public CacheDefinitionBuilder localMaxSize(int localMaxSize) {
        this.localMaxSize = localMaxSize;
        return this;
    }

    public CacheDefinitionBuilder localTtl(Duration localTtl) {
        this.localTtl = localTtl;
        return this;
    }

    /** Returns the definition, or throws an {@link InvalidSettingException}. */
    public CacheDefinition build() {
        boolean lazy = preload == Preload.NONE;
        String life = Objects.requireNonNullElse(ttl, lazy ? "30m" : "24h");
        CacheDefinition definition = new CacheDefinition(
                name,
                property,
                query,
                dataSource,
                handler,
                key,
                prefix,
                separator,
                type,
                valueField,
                orderBy,
                limit,
                exclude,
                fieldCase,
                valueHandler,
                keyHandler,
                preload,
                Schedule.parse(property.apply("reload"), Objects.requireNonNullElse(reload, lazy ? "none" : "1h")),
                life.strip().equalsIgnoreCase("none") ? null : Schedule.duration(property.apply("ttl"), life),
                absentTtl,
                changedColumn,
                pollInterval,
                local,
                localMaxSize,
                localTtl);
        DefinitionRules.check(definition);
        return definition;
    }

    private static List<String> stripped(List<String> values) {
        return values.stream().map(String::strip).toList();
    }
}
