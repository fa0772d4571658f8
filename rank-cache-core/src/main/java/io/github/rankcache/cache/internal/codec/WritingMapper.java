package io.github.rankcache.cache.internal.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.frameworks.ProxySerializer;
import io.github.rankcache.internal.support.Json;
import java.sql.Timestamp;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonNaming;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Assembles the Jackson mapper that writes stored values: exact numbers, ISO dates, enums by name, and no nulls. */
final class WritingMapper {

    private WritingMapper() {}

    static JsonMapper create() {
        return JsonMapper.builder()
                .annotationIntrospector(new Annotations())
                .changeDefaultPropertyInclusion(all ->
                        JsonInclude.Value.construct(JsonInclude.Include.NON_ABSENT, JsonInclude.Include.NON_NULL))
                .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING)
                .addModule(new SimpleModule()
                        .addSerializer(Timestamp.class, as(Timestamp::toLocalDateTime))
                        .addSerializer(java.sql.Date.class, as(java.sql.Date::toLocalDate))
                        .setSerializerModifier(new Adapter()))
                .build();
    }

    private static <T> ValueSerializer<T> as(Function<T, Object> replacement) {
        return new ValueSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator json, SerializationContext context) {
                context.writeValue(json, replacement.apply(value));
            }
        };
    }

    private static final class Annotations extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;
        private static final String[] CODE = {
            "using", "contentUsing", "keyUsing", "converter", "contentConverter", "as", "contentAs"
        };

        /** A pattern or a number is how the application shows a value, and may leave part of it out. */
        @Override
        public JsonFormat.@Nullable Value findFormat(MapperConfig<?> config, Annotated annotated) {
            JsonFormat.Value format = super.findFormat(config, annotated);
            return format == null || format.hasPattern() || format.getShape().isNumeric() ? null : format;
        }

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
            String name = annotated instanceof AnnotatedMember member ? member.getFullName() : annotated.getName();
            Jackson2.refuseOwnCode(annotated, name, JsonSerialize.class, CODE);
            return orJackson2(super.findSerializer(config, annotated), annotated, "JsonSerialize", "using");
        }

        @Override
        public @Nullable Object findContentSerializer(MapperConfig<?> config, Annotated annotated) {
            return orJackson2(
                    super.findContentSerializer(config, annotated), annotated, "JsonSerialize", "contentUsing");
        }

        @Override
        public @Nullable Object findNamingStrategy(MapperConfig<?> config, AnnotatedClass type) {
            Jackson2.refuseOwnCode(type, type.getName(), JsonNaming.class, "value");
            return orJackson2(super.findNamingStrategy(config, type), type, "JsonNaming", "value");
        }

        private static @Nullable Object orJackson2(
                @Nullable Object own, Annotated annotated, String annotation, String attribute) {
            return own != null
                    ? own
                    : Jackson2.successor(annotated, annotation, attribute).orElse(null);
        }

        /** Kotlin calls the getter of a value class {@code getId-abc123}, and this makes its property {@code id}. */
        @Override
        public @Nullable String findImplicitPropertyName(MapperConfig<?> config, AnnotatedMember member) {
            int hash = member.getName().indexOf('-');
            return hash > 0 && member.getName().startsWith("get")
                    ? StringUtils.uncapitalize(member.getName().substring(3, hash))
                    : super.findImplicitPropertyName(config, member);
        }
    }

    private static final class Adapter extends ValueSerializerModifier {
        private static final long serialVersionUID = 1L;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> standard) {
            if (Jackson2.isNode(bean.getBeanClass())) {
                return as(node -> Json.MAPPER
                        .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                        .readTree(node.toString()));
            }
            if (Classes.supertype(bean.getBeanClass(), "com.fasterxml.jackson.databind.JsonSerializable")
                            .isPresent()
                    && !JacksonSerializable.class.isAssignableFrom(bean.getBeanClass())) {
                throw new IllegalArgumentException(
                        bean.getBeanClass().getName() + " writes itself for Jackson 2 alone.");
            }
            return ProxySerializer.of(bean.getBeanClass())
                    .<ValueSerializer<?>>map(proxy -> proxy)
                    .orElse(standard);
        }
    }
}
