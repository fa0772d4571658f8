package io.github.rankcache.cache.internal.codec.binding;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.frameworks.OrmMapping;
import io.github.rankcache.cache.internal.codec.values.JpaDeserializer;
import io.github.rankcache.cache.internal.codec.values.Origin;
import io.github.rankcache.cache.internal.codec.values.TimeDeserializer;
import java.lang.reflect.Constructor;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonPOJOBuilder;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.introspect.PotentialCreator;

/**
 * Tells Jackson 3 what a class says in the terms of Kotlin, JPA, MyBatis-Plus or Jackson 2. Its own annotations win.
 */
final class HostAnnotations extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    private final Origin origin;
    private final @Nullable ZoneId hibernateZone;

    HostAnnotations(Origin origin, @Nullable ZoneId hibernateZone) {
        this.origin = origin;
        this.hibernateZone = hibernateZone;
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
                : Jackson2.named(type, "JsonDeserialize", "builder").orElse(null);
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
        return Jackson2.named(annotated, "JsonDeserialize", attribute)
                .filter(type.getRawClass()::isAssignableFrom)
                .map(subclass -> config.getTypeFactory().constructSpecializedType(type, subclass))
                .orElse(type);
    }

    /** A handler's value is not stored in its pattern. {@link TimeDeserializer} can read either. */
    @Override
    public JsonFormat.@Nullable Value findFormat(MapperConfig<?> config, Annotated annotated) {
        JsonFormat.Value format = super.findFormat(config, annotated);
        boolean unused = format != null && origin == Origin.HANDLER && format.hasPattern();
        return unused && !TimeDeserializer.handles(Classes.valueType(annotated).getRawClass()) ? null : format;
    }

    /** Throws for an annotation that cannot be applied. */
    @Override
    public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated annotated) {
        if (annotated instanceof AnnotatedClass && Jackson2.isNode(annotated.getRawType())) {
            return Jackson2.nodeDeserializer(annotated.getRawType());
        }
        String name = annotated instanceof AnnotatedMember member
                ? member.getDeclaringClass().getName() + "."
                        + (member instanceof AnnotatedParameter
                                ? findImplicitPropertyName(config, member)
                                : member.getName())
                : annotated.getName();
        Jackson2.refuseOwnCode(
                annotated,
                name,
                JsonDeserialize.class,
                "using",
                "contentUsing",
                "keyUsing",
                "converter",
                "contentConverter");
        Object own = super.findDeserializer(config, annotated);
        if (own != null || origin == Origin.HANDLER || !(annotated instanceof AnnotatedMember member)) {
            return own;
        }
        OrmMapping.requirePlainColumn(Classes.annotations(member).toList(), name);
        return JpaDeserializer.of(member, name, origin, hibernateZone);
    }
}
