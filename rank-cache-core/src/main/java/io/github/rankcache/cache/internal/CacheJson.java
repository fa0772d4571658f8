package io.github.rankcache.cache.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.rankcache.internal.Json;
import java.sql.Timestamp;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The JSON of cached values: exact numbers, ISO dates, no nulls, and forgiving on the way back. */
final class CacheJson {
    static final JsonMapper MAPPER = Json.MAPPER
            .rebuild()
            .changeDefaultPropertyInclusion(
                    all -> JsonInclude.Value.construct(JsonInclude.Include.NON_ABSENT, JsonInclude.Include.NON_NULL))
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .addModule(new SimpleModule()
                    .addSerializer(Timestamp.class, as(Timestamp::toLocalDateTime))
                    .addSerializer(java.sql.Date.class, as(java.sql.Date::toLocalDate))
                    .setDeserializerModifier(new Forgiving()))
            .build();

    private CacheJson() {}

    /** Reads untyped fractions as {@code BigDecimal}, so that they stay exact. */
    static ObjectReader reader(Class<?> type) {
        return MAPPER.readerFor(type).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    }

    /** Returns a value as a hash field holds it: a scalar as bare text, anything nested as JSON. */
    static String text(Object value) {
        if (value instanceof String || value instanceof Long || value instanceof Integer) {
            return value.toString();
        }
        String json = MAPPER.writeValueAsString(value);
        return json.startsWith("\"") ? MAPPER.readValue(json, String.class) : json;
    }

    static boolean looksNested(String text) {
        return text.startsWith("{") || text.startsWith("[");
    }

    private static <T> ValueSerializer<T> as(Function<T, Object> replacement) {
        return new ValueSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator json, SerializationContext context) {
                context.writeValue(json, replacement.apply(value));
            }
        };
    }

    private static final class Forgiving extends ValueDeserializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
            if (standard instanceof BeanDeserializerBase) {
                return new LooseBeanDeserializer(standard);
            }
            return TimeDeserializer.handles(bean.getBeanClass())
                    ? new TimeDeserializer(standard, bean.getBeanClass())
                    : standard;
        }
    }
}
