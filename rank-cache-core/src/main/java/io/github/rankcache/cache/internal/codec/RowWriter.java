package io.github.rankcache.cache.internal.codec;

import io.github.rankcache.cache.internal.definition.CacheDefinition;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.SerializableString;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.TokenBuffer;

/** Writes the objects of one cache's source as fields, JSON or the text of a hash field. */
public final class RowWriter {
    private static final TypeReference<LinkedHashMap<String, Object>> FIELDS = new TypeReference<>() {};

    private final JsonMapper mapper;
    private final CacheDefinition definition;

    RowWriter(JsonMapper mapper, CacheDefinition definition) {
        this.mapper = mapper;
        this.definition = definition;
    }

    /** Returns the properties of a record or bean. */
    public Map<String, Object> fields(Object row) {
        try (JsonGenerator standard = mapper.createGenerator(Writer.nullWriter());
                TokenBuffer tokens = new DepthLimitedBuffer(standard)) {
            mapper.writeValue(tokens, row);
            return mapper.convertValue(tokens, FIELDS);
        } catch (InvalidDefinitionException | StreamConstraintsException e) {
            throw unstorable(e);
        }
    }

    byte[] json(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (InvalidDefinitionException | StreamConstraintsException e) {
            throw unstorable(e);
        }
    }

    /** Returns a value as a hash field holds it: a scalar as bare text, anything nested as JSON. */
    byte[] text(Object value) {
        if (value instanceof String || value instanceof Long || value instanceof Integer) {
            return value.toString().getBytes(StandardCharsets.UTF_8);
        }
        byte[] json = json(value);
        return json[0] == '"' ? mapper.readValue(json, String.class).getBytes(StandardCharsets.UTF_8) : json;
    }

    /** The fault is in the class, so trying again cannot help. */
    private RuntimeException unstorable(JacksonException e) {
        String why = e instanceof StreamConstraintsException
                ? cycle(e.getPath())
                : StringUtils.trimTrailingCharacter(e.getOriginalMessage(), '.');
        return definition.invalid(
                definition.handler() != null ? "handler" : "value-handler",
                "Its rows cannot be written as JSON: " + why + ".",
                "Return a record of just the values to cache, or leave a property out with @JsonIgnore.");
    }

    /** The second half of a path that is hundreds of levels deep has left behind whatever led to the cycle. */
    private static String cycle(List<JacksonException.Reference> path) {
        return path.stream()
                .skip(path.size() / 2)
                .filter(step -> step.getPropertyName() != null)
                .map(step -> ClassUtils.getUserClass(step.from()).getSimpleName() + "." + step.getPropertyName())
                .distinct()
                .collect(Collectors.joining(" -> ", "objects refer to each other: ", ""));
    }

    /** Jackson's generators limit the depth. Its buffers do not, and would follow a cycle until the stack overflows. */
    private static final class DepthLimitedBuffer extends TokenBuffer {
        private final StreamWriteConstraints limits;

        DepthLimitedBuffer(JsonGenerator standard) {
            super(standard.objectWriteContext(), false);
            this.limits = standard.streamWriteConstraints();
        }

        /** Is called for each property of a record or bean. */
        @Override
        public JsonGenerator writeName(SerializableString name) {
            limits.validateNestingDepth(streamWriteContext().getNestingDepth());
            return super.writeName(name);
        }
    }
}
