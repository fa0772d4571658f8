package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.cache.internal.definition.CacheType;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.internal.support.Json;
import io.github.rankcache.internal.support.Text;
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
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;

/** Turns stored values into one Java type. Each call makes new objects. */
public final class Decoder {
    private static final ObjectWriter PLAIN = Json.MAPPER.writer().with(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN);

    private final CacheType stored;
    private final boolean oneField;
    private final Class<?> type;
    private final ObjectReader reader;
    private final boolean scalar;

    /** {@code oneField} tells whether the elements of a list or set are the values of its {@code value-field}. */
    Decoder(CacheType stored, boolean oneField, Class<?> type, ObjectReader reader) {
        this.stored = stored;
        this.oneField = oneField;
        this.type = type;
        this.reader = reader;
        this.scalar = BeanUtils.isSimpleValueType(type) || type == Object.class;
    }

    public Object decode(StoredValue value, ResolvedKey key) {
        try {
            return switch (stored) {
                case JSON -> reader.readValue(value.parts().get(0));
                case HASH -> hash(value.parts());
                case LIST -> elements(value, new ArrayList<>());
                case SET -> elements(value, new LinkedHashSet<>());
            };
        } catch (JacksonException | DateTimeException e) {
            throw unreadable("The value at " + Text.quote(key.redisKey()), e);
        }
    }

    /** Binds a row that was read from this cache as a {@code Map}, and may have gained fields since. */
    public Object bind(Map<String, Object> row) {
        try {
            return stored == CacheType.HASH ? bindTexts(row) : bindJson(row);
        } catch (JacksonException | DateTimeException e) {
            throw unreadable("A row with the fields " + Text.quote(row.keySet()), e);
        }
    }

    private RankCacheException unreadable(String what, RuntimeException cause) {
        return new RankCacheException(what + " cannot be read as " + type.getName() + ": " + cause.getMessage(), cause);
    }

    private Object hash(List<byte[]> parts) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i += 2) {
            fields.put(text(parts.get(i)), text(parts.get(i + 1)));
        }
        return type == Map.class ? fields : bindTexts(fields);
    }

    /**
     * A hash does not say whether a field is text or nested JSON. The property's type nearly always does. Where it does
     * not, as with a deserializer of the application's, the field is tried as text and then as JSON.
     */
    private Object bindTexts(Map<String, Object> fields) {
        try {
            return bindJson(fields);
        } catch (DatabindException asText) {
            Map<String, Object> parsed = new LinkedHashMap<>(fields);
            parsed.replaceAll((name, value) -> value instanceof String text ? parsedIfNested(text) : value);
            if (parsed.equals(fields)) {
                throw asText;
            }
            return bindJson(parsed);
        }
    }

    private Object parsedIfNested(String text) {
        try {
            return Fields.looksNested(text) ? reader.forType(JsonNode.class).readValue(text) : text;
        } catch (StreamReadException notJson) {
            return text;
        }
    }

    private Collection<Object> elements(StoredValue value, Collection<Object> elements) {
        for (byte[] part : value.parts()) {
            elements.add(oneField ? field(text(part)) : reader.readValue(part));
        }
        return elements;
    }

    private Object field(String text) {
        if (type == String.class) {
            return text;
        }
        return !scalar && Fields.looksNested(text) ? reader.readValue(text) : bindJson(text);
    }

    /** The value holds only what JSON itself has, so the shared mapper meets no class of the application's. */
    private Object bindJson(Object value) {
        return reader.readValue(PLAIN.writeValueAsBytes(value));
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
