package io.github.rankcache.cache.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Binds fields to a record or bean whatever their letter case and underscores, and reads the JSON text that a hash or a
 * text column holds for a nested property.
 */
final class LooseBeanDeserializer extends DelegatingDeserializer {
    private final Function<String, Optional<Property>> properties = Fields.remembering(this::find);

    private record Property(String name, boolean nested, boolean flag) {}

    LooseBeanDeserializer(ValueDeserializer<?> standard) {
        super(standard);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new LooseBeanDeserializer(standard);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        if (!json.isExpectedStartObjectToken()) {
            return super.deserialize(json, context);
        }
        TokenBuffer renamed = context.bufferForInputBuffering(json);
        renamed.writeStartObject();
        for (String field = json.nextName(); field != null; field = json.nextName()) {
            Property property = properties.apply(field).orElse(null);
            renamed.writeName(property == null ? field : property.name());
            if (json.nextToken() == JsonToken.VALUE_STRING && property != null) {
                copyText(json.getString(), property, renamed);
            } else {
                renamed.copyCurrentStructure(json);
            }
        }
        renamed.writeEndObject();
        try (JsonParser buffered = renamed.asParserOnFirstToken(context)) {
            return super.deserialize(buffered, context);
        }
    }

    private static void copyText(String text, Property property, TokenBuffer to) {
        if (property.nested() && CacheJson.looksNested(text)) {
            try (JsonParser nested = CacheJson.MAPPER.createParser(text)) {
                nested.nextToken();
                to.copyCurrentStructure(nested);
            }
        } else if (property.flag() && (text.equals("0") || text.equals("1"))) {
            to.writeBoolean(text.equals("1"));
        } else {
            to.writeString(text);
        }
    }

    private Optional<Property> find(String field) {
        Map<String, SettableBeanProperty> byName = new LinkedHashMap<>();
        if (getDelegatee() instanceof BeanDeserializerBase bean) {
            bean.properties().forEachRemaining(property -> byName.put(property.getName(), property));
        }
        return Fields.find(byName.keySet(), field).map(byName::get).map(property -> {
            JavaType type = property.getType();
            boolean nested = type.isContainerType()
                    || type.isTypeOrSubTypeOf(JsonNode.class)
                    || property.hasValueTypeDeserializer()
                    || property.getValueDeserializer() instanceof LooseBeanDeserializer;
            return new Property(
                    property.getName(), nested, type.hasRawClass(boolean.class) || type.hasRawClass(Boolean.class));
        });
    }
}
