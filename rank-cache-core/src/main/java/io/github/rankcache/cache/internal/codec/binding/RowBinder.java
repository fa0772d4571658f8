package io.github.rankcache.cache.internal.codec.binding;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.rankcache.cache.internal.codec.values.EnumCodeDeserializer;
import io.github.rankcache.cache.internal.codec.values.ExactDeserializer;
import io.github.rankcache.cache.internal.codec.values.Origin;
import io.github.rankcache.cache.internal.codec.values.TimeDeserializer;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.bean.BuilderBasedDeserializer;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/** Assembles the Jackson mapper that reads stored rows of one {@link Origin}. It holds the classes that it has seen. */
public final class RowBinder {
    private final JsonMapper mapper;
    private final Origin origin;
    private final @Nullable ZoneId sqlZone;

    /** Why a class cannot be created. That is an error in a property only when a row has a value for it. */
    private final Map<Class<?>, String> uncreatable = new ConcurrentHashMap<>();

    public RowBinder(Origin origin, @Nullable ZoneId sqlZone, @Nullable ZoneId hibernateZone) {
        this.origin = origin;
        this.sqlZone = origin == Origin.HANDLER ? null : sqlZone;
        JsonMapper.Builder builder = JsonMapper.builder()
                .annotationIntrospector(new HostAnnotations(origin, hibernateZone))
                .addHandler(new JsonAsText())
                .addModule(new SimpleModule() {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public void setupModule(SetupContext context) {
                        context.addValueInstantiators(new Constructors());
                        context.addDeserializerModifier(new Adapter());
                    }
                })
                .changeDefaultVisibility(visible -> visible.withFieldVisibility(JsonAutoDetect.Visibility.ANY))
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS, MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                // Fractions in a Map stay exact.
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                // For arrays of primitives, whose elements Jackson reads itself.
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .disable(EnumFeature.READ_ENUMS_USING_TO_STRING)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
        // Tables often hold '' where they mean NULL.
        for (LogicalType type : List.of(LogicalType.Enum, LogicalType.POJO, LogicalType.Collection, LogicalType.Map)) {
            builder.withCoercionConfig(
                    type, coercions -> coercions.setCoercion(CoercionInputShape.EmptyString, CoercionAction.AsNull));
        }
        this.mapper = builder.build();
    }

    /**
     * Returns a reader for a class, or throws an {@link IllegalArgumentException} if it cannot be bound exactly.
     *
     * @param columns gives the labels of the cache's query, if they are needed
     */
    public ObjectReader reader(Class<?> type, Supplier<List<String>> columns) {
        ObjectReader reader = mapper.readerFor(type)
                .withAttribute(RowDeserializer.Query.class, new RowDeserializer.Query(type, columns));
        String problem;
        try {
            // This inspects the class and those of its properties, and creates none of them.
            reader.readValue("null");
            problem = ClassUtils.isInnerClass(type) ? "it is an inner class. Make it static." : uncreatable.get(type);
        } catch (JacksonException e) {
            problem = e.getOriginalMessage();
        }
        if (problem != null) {
            throw new IllegalArgumentException("A cached value cannot be read as " + type.getName() + ": " + problem);
        }
        return reader;
    }

    private final class Adapter extends ValueDeserializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public List<BeanPropertyDefinition> updateProperties(
                DeserializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyDefinition> properties) {
            return HiddenFields.withoutInternals(properties);
        }

        @Override
        public ValueDeserializer<?> modifyEnumDeserializer(
                DeserializationConfig config,
                JavaType type,
                BeanDescription.Supplier bean,
                ValueDeserializer<?> standard) {
            return EnumCodeDeserializer.of(standard, bean.get(), origin);
        }

        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> standard) {
            Class<?> type = bean.getBeanClass();
            if (standard instanceof AbstractDeserializer && !bean.getClassInfo().hasAnnotation(JsonTypeInfo.class)) {
                uncreatable.put(
                        type, "it is abstract. Use a concrete class, or name its subclasses with @JsonTypeInfo.");
            }
            if (ExactDeserializer.handles(type)) {
                return new ExactDeserializer(standard, type);
            }
            if (TimeDeserializer.handles(type)) {
                return new TimeDeserializer(standard, type, sqlZone, JsonFormat.Value.empty());
            }
            if (!(standard instanceof BeanDeserializerBase deserializer)) {
                return standard;
            }
            if (!deserializer.getValueInstantiator().canInstantiate()) {
                String fix = KotlinDetector.isKotlinType(type) && !KotlinDetector.isKotlinReflectPresent()
                        ? "Add kotlin-reflect to the application."
                        : "Add one without arguments (Lombok's @NoArgsConstructor), or compile with -parameters.";
                uncreatable.put(type, "it has no constructor that can be used. " + fix);
            }
            boolean isBuilder = standard instanceof BuilderBasedDeserializer && type.getEnclosingClass() != null;
            return new RowDeserializer(standard, isBuilder ? type.getEnclosingClass() : type, origin);
        }
    }

    /** Gives a JSON column to a {@code String}. */
    private static final class JsonAsText extends DeserializationProblemHandler {
        @Override
        public Object handleUnexpectedToken(
                DeserializationContext context,
                JavaType type,
                @Nullable JsonToken token,
                JsonParser json,
                String failure) {
            return token != null && token.isStructStart() && type.hasRawClass(String.class)
                    ? context.readTree(json).toString()
                    : NOT_HANDLED;
        }
    }
}
