package io.github.rankcache.cache.internal.codec.binding;

import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.frameworks.OrmMapping;
import io.github.rankcache.cache.internal.codec.frameworks.Warnings;
import io.github.rankcache.cache.internal.codec.values.ConverterDeserializer;
import io.github.rankcache.cache.internal.codec.values.JpaValueDeserializer;
import io.github.rankcache.cache.internal.codec.values.Origin;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.annotation.JsonPOJOBuilder;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.introspect.PotentialCreator;

/**
 * Tells Jackson 3 what a class says in the terms of Kotlin, JPA, MyBatis-Plus or Jackson 2. Its own annotations win.
 */
final class HostAnnotations extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    private final Origin origin;
    private final transient Warnings warnings;

    HostAnnotations(Origin origin, Warnings warnings) {
        this.origin = origin;
        this.warnings = warnings;
    }

    @Override
    public @Nullable PotentialCreator findPreferredCreator(
            MapperConfig<?> config,
            AnnotatedClass type,
            List<PotentialCreator> constructors,
            List<PotentialCreator> factories,
            Optional<PotentialCreator> noArguments) {
        return Stream.concat(constructors.stream(), factories.stream()).anyMatch(PotentialCreator::isAnnotated)
                ? null
                : Constructors.preferred(type.getRawType(), constructors, noArguments.isPresent());
    }

    @Override
    public @Nullable String findImplicitPropertyName(MapperConfig<?> config, AnnotatedMember member) {
        String kotlin = member instanceof AnnotatedParameter parameter
                        && Constructors.isKotlin(member.getDeclaringClass())
                        && member.getMember() instanceof Constructor<?> constructor
                ? KotlinConstructor.parameterName(constructor, parameter.getIndex())
                : null;
        return kotlin != null ? kotlin : super.findImplicitPropertyName(config, member);
    }

    @Override
    public @Nullable Class<?> findPOJOBuilder(MapperConfig<?> config, AnnotatedClass type) {
        Class<?> builder = super.findPOJOBuilder(config, type);
        return builder != null
                ? builder
                : Jackson2.deserializeAttribute(type, "builder").orElse(null);
    }

    @Override
    public JsonPOJOBuilder.@Nullable Value findPOJOBuilderConfig(MapperConfig<?> config, AnnotatedClass builder) {
        JsonPOJOBuilder.Value settings = super.findPOJOBuilderConfig(config, builder);
        return settings != null ? settings : Jackson2.builderSettings(builder).orElse(null);
    }

    @Override
    public JavaType refineDeserializationType(MapperConfig<?> config, Annotated annotated, JavaType declared) {
        JavaType type =
                specialized(super.refineDeserializationType(config, annotated, declared), annotated, "as", config);
        JavaType content = type.getContentType();
        return content == null ? type : type.withContentType(specialized(content, annotated, "contentAs", config));
    }

    private static JavaType specialized(JavaType type, Annotated annotated, String attribute, MapperConfig<?> config) {
        return Jackson2.deserializeAttribute(annotated, attribute)
                .filter(type.getRawClass()::isAssignableFrom)
                .map(subclass -> config.getTypeFactory().constructSpecializedType(type, subclass))
                .orElse(type);
    }

    @Override
    public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated annotated) {
        Object own = super.findDeserializer(config, annotated);
        if (own != null) {
            return own;
        }
        if (!(annotated instanceof AnnotatedMember member)) {
            Jackson2.warnOfIgnoredReading(annotated, annotated.getName(), warnings);
            return null;
        }
        String name = member.getDeclaringClass().getName() + "."
                + (member instanceof AnnotatedParameter ? findImplicitPropertyName(config, member) : member.getName());
        if (super.findDeserializationConverter(config, member) == null
                && super.findContentDeserializer(config, member) == null) {
            Jackson2.warnOfIgnoredReading(member, name, warnings);
        }
        return origin == Origin.HANDLER ? null : columnConverter(member, name);
    }

    private @Nullable Object columnConverter(AnnotatedMember member, String name) {
        Optional<Class<?>> declared = OrmMapping.converter(Classes.annotations(member));
        JavaType type = member instanceof AnnotatedMethod setter && setter.getParameterCount() > 0
                ? setter.getParameterType(0)
                : member.getType();
        Optional<ConverterDeserializer> usable = declared.filter(converter -> origin == Origin.QUERY)
                .flatMap(converter -> ConverterDeserializer.of(converter, type));
        if (usable.isEmpty()) {
            declared.or(() -> OrmMapping.typeHandler(Classes.annotations(member)))
                    .ifPresent(converter -> warnings.once(name + " gets its column's value without "
                            + converter.getName() + ", which this cache cannot call. If the value needs converting,"
                            + " do that in the query or in a value-handler, or load the rows with a handler."));
        }
        return declared.isEmpty() && origin == Origin.QUERY
                ? JpaValueDeserializer.of(member, type).orElse(null)
                : usable.orElse(null);
    }
}
