package io.github.rankcache.cache.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.frameworks.ProxySerializer;
import io.github.rankcache.cache.internal.codec.frameworks.Warnings;
import io.github.rankcache.internal.support.Json;
import java.sql.Timestamp;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Assembles the Jackson mapper that writes stored values: exact numbers, ISO dates, enums by name, and no nulls. */
final class WritingMapper {

    private WritingMapper() {}

    static JsonMapper create(Warnings warnings) {
        return JsonMapper.builder()
                .annotationIntrospector(new KotlinGetters())
                .changeDefaultPropertyInclusion(all ->
                        JsonInclude.Value.construct(JsonInclude.Include.NON_ABSENT, JsonInclude.Include.NON_NULL))
                .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING)
                .addModule(new SimpleModule()
                        .addSerializer(Timestamp.class, as(Timestamp::toLocalDateTime))
                        .addSerializer(java.sql.Date.class, as(java.sql.Date::toLocalDate))
                        .setSerializerModifier(new Adapter(warnings)))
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

    /** Kotlin calls the getter of a value class {@code getId-abc123}, and this makes its property {@code id}. */
    private static final class KotlinGetters extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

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

        private final transient Warnings warnings;

        Adapter(Warnings warnings) {
            this.warnings = warnings;
        }

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
            String owner = ClassUtils.getUserClass(bean.getBeanClass()).getName();
            if (config.getAnnotationIntrospector().findNamingStrategy(config, bean.getClassInfo()) == null) {
                Jackson2.warnOfIgnoredWriting(bean.getClassInfo(), owner, warnings);
            }
            for (BeanPropertyWriter property : properties) {
                if (property.getMember() != null && property.getAnnotation(JsonSerialize.class) == null) {
                    Jackson2.warnOfIgnoredWriting(property.getMember(), owner + "." + property.getName(), warnings);
                }
            }
            return properties;
        }

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> standard) {
            if (Jackson2.isNode(bean.getBeanClass())) {
                return as(node -> Json.MAPPER
                        .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                        .readTree(node.toString()));
            }
            return ProxySerializer.of(bean.getBeanClass())
                    .<ValueSerializer<?>>map(proxy -> proxy)
                    .orElse(standard);
        }
    }
}
