package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Names;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.springframework.beans.BeanUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;

/** Turns stored values into one Java type. Each call makes new objects. */
final class Decoder {
    private final CacheDefinition definition;
    private final Class<?> type;
    private final ObjectReader reader;
    private final boolean scalar;

    /** For a list or set, {@code type} is that of an element. */
    Decoder(CacheDefinition definition, Class<?> type) {
        this.definition = definition;
        this.type = type;
        this.reader = CacheJson.reader(type);
        this.scalar = BeanUtils.isSimpleValueType(type) || type == Object.class;
    }

    Object decode(Value value, Target target) {
        try {
            return switch (definition.type()) {
                case JSON -> reader.readValue(value.parts().get(0));
                case HASH -> hash(value.parts());
                case LIST -> elements(value, new ArrayList<>());
                case SET -> elements(value, new LinkedHashSet<>());
            };
        } catch (JacksonException | DateTimeException e) {
            throw new RankCacheException(
                    "The value at " + Names.quote(target.redisKey()) + " cannot be read as " + type.getName() + ": "
                            + e.getMessage(),
                    e);
        }
    }

    private Object hash(List<byte[]> parts) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i += 2) {
            fields.put(text(parts.get(i)), text(parts.get(i + 1)));
        }
        return type == Map.class ? fields : bind(fields);
    }

    private Collection<Object> elements(Value value, Collection<Object> elements) {
        for (byte[] part : value.parts()) {
            elements.add(definition.valueField() == null ? reader.readValue(part) : field(text(part)));
        }
        return elements;
    }

    private Object field(String text) {
        if (type == String.class) {
            return text;
        }
        return !scalar && CacheJson.looksNested(text) ? reader.readValue(text) : bind(text);
    }

    private Object bind(Object texts) {
        return reader.readValue(CacheJson.MAPPER.writeValueAsBytes(texts));
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
