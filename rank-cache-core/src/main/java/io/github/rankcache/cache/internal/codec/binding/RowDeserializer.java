package io.github.rankcache.cache.internal.codec.binding;

import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.cache.internal.codec.values.Origin;
import io.github.rankcache.internal.support.Json;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Gives each field of a stored row the name of the property that it fills, and lets Jackson bind the result. It also
 * parses the JSON text that a hash or a text column holds for a nested property.
 */
final class RowDeserializer extends DelegatingDeserializer {
    private final Class<?> type;
    private final Origin origin;

    /** Made on first use, when Jackson has resolved the properties. Making it twice does no harm. */
    private volatile @Nullable PropertyNames names;

    /** The class that a cache's rows are read as, and the labels of its query. */
    record Query(Class<?> type, Supplier<List<String>> columns) {}

    /** {@code type} is the class whose annotations apply; for a builder, the class that it builds. */
    RowDeserializer(ValueDeserializer<?> standard, Class<?> type, Origin origin) {
        super(standard);
        this.type = type;
        this.origin = origin;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new RowDeserializer(standard, type, origin);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        if (!(getDelegatee() instanceof BeanDeserializerBase bean)) {
            return super.deserialize(json, context);
        }
        TokenBuffer row;
        if (json.isExpectedStartObjectToken()) {
            row = renamed(json.nextName(), json, names(bean, context), context);
        } else if (json.hasToken(JsonToken.PROPERTY_NAME)) {
            // Jackson has read the type id of a subclass.
            row = renamed(json.currentName(), json, names(bean, context), context);
        } else if (json.currentToken().isScalarValue() && wrapsOneValue(bean, context)) {
            row = context.bufferForInputBuffering(json);
            row.writeStartObject();
            row.writeName(bean.creatorProperties().next().getName());
            row.copyCurrentEvent(json);
            row.writeEndObject();
        } else {
            return super.deserialize(json, context);
        }
        try (JsonParser buffered = row.asParserOnFirstToken(context)) {
            return super.deserialize(buffered, context);
        }
    }

    /** Tells whether the class is one like {@code record Email(String value)}, which a single column can fill. */
    private static boolean wrapsOneValue(BeanDeserializerBase bean, DeserializationContext context) {
        ValueInstantiator creator = bean.getValueInstantiator();
        return bean.getPropertyCount() == 1
                && creator.canCreateFromObjectWith()
                && creator.getFromObjectArguments(context.getConfig()).length == 1
                && bean.getObjectIdReader(context) == null
                && !(creator.canCreateUsingDelegate()
                        || creator.canCreateFromString()
                        || creator.canCreateFromInt()
                        || creator.canCreateFromLong()
                        || creator.canCreateFromDouble()
                        || creator.canCreateFromBoolean());
    }

    private PropertyNames names(BeanDeserializerBase bean, DeserializationContext context) {
        PropertyNames known = names;
        if (known == null) {
            known = new PropertyNames(bean, type, origin, context);
            names = known;
        }
        return known;
    }

    private TokenBuffer renamed(
            @Nullable String first, JsonParser json, PropertyNames names, DeserializationContext context) {
        TokenBuffer row = context.bufferForInputBuffering(json);
        row.writeStartObject();
        Set<String> filled = new HashSet<>();
        Map<PropertyNames.Match, TokenBuffer> indirect = null;
        for (String field = first; field != null; field = json.nextName()) {
            PropertyNames.Match match = names.find(field);
            json.nextToken();
            if (match == null) {
                row.writeName(field);
                row.copyCurrentStructure(json);
            } else if (match.preferred() == null) {
                if (!filled.add(match.property())) {
                    context.reportInputMismatch(type, "Two fields would fill %s. Leave one out.", match.property());
                }
                row.writeName(match.property());
                copy(json, match.nested(), row);
            } else if (match.embeddedField() == null && isAnotherColumn(field, match.preferred(), context)) {
                json.skipChildren();
            } else {
                TokenBuffer value = context.bufferForInputBuffering(json);
                copy(json, match.nested(), value);
                indirect = indirect == null ? new LinkedHashMap<>() : indirect;
                indirect.put(match, value);
            }
        }
        if (indirect != null) {
            addIndirect(indirect, filled, row);
        }
        row.writeEndObject();
        return row;
    }

    /** NULL is not stored, so only the query can tell whether {@code name} is an alias of {@code user_name}. */
    private boolean isAnotherColumn(String field, String preferred, DeserializationContext context) {
        if (!(context.getAttribute(Query.class) instanceof Query query
                && query.type().isAssignableFrom(type))) {
            return false;
        }
        List<String> columns = query.columns().get();
        return Fields.find(columns, preferred).isPresent()
                && Fields.find(columns, field).isPresent();
    }

    /** Adds the fields that matched by another name, for the properties that their preferred field has not filled. */
    private static void addIndirect(Map<PropertyNames.Match, TokenBuffer> values, Set<String> filled, TokenBuffer row) {
        values.forEach((match, value) -> {
            if (!filled.add(match.property())) {
                return;
            }
            row.writeName(match.property());
            if (match.embeddedField() == null) {
                row.append(value);
                return;
            }
            row.writeStartObject();
            values.forEach((part, partValue) -> {
                if (part.property().equals(match.property()) && part.embeddedField() != null) {
                    row.writeName(part.embeddedField());
                    row.append(partValue);
                }
            });
            row.writeEndObject();
        });
    }

    private static void copy(JsonParser json, boolean nested, TokenBuffer to) {
        if (nested && json.hasToken(JsonToken.VALUE_STRING) && Fields.looksNested(json.getString())) {
            try (JsonParser parsed = Json.MAPPER.createParser(json.getString())) {
                parsed.nextToken();
                to.copyCurrentStructure(parsed);
            }
        } else {
            to.copyCurrentStructure(json);
        }
    }
}
