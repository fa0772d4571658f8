package io.github.rankcache.cache.internal.codec.frameworks;

import static java.util.Objects.requireNonNull;

import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMethod;

/** Inspects the application's classes. Annotations and supertypes of other libraries are found by their names. */
public final class Classes {

    private Classes() {}

    /**
     * Finds the first annotation that has one of the names. A name that starts with a dot matches the end of a full
     * name, so {@code .persistence.Column} finds both Jakarta's and the older {@code javax} one.
     */
    public static Optional<Annotation> annotation(Stream<Annotation> annotations, String... names) {
        return annotations
                .filter(annotation -> Arrays.stream(names)
                        .anyMatch(annotation.annotationType().getName()::endsWith))
                .findFirst();
    }

    public static Optional<Annotation> annotation(AnnotatedElement element, String... names) {
        return annotation(Arrays.stream(element.getAnnotations()), names);
    }

    /** Returns the annotations of a class, or those that Jackson has gathered from a property's field and accessors. */
    public static Stream<Annotation> annotations(Annotated annotated) {
        try {
            return annotated.annotations();
        } catch (NullPointerException e) {
            // Jackson 3.0, which Spring Boot 4.0 brings, throws this for a member that has none.
            return Stream.empty();
        }
    }

    public static <T> T attribute(Annotation annotation, String name, Class<T> type) {
        return type.cast(requireNonNull(AnnotationUtils.getValue(annotation, name), name));
    }

    /** Returns the instance fields of a class and its superclasses, without those that the JDK declares. */
    public static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> at = type; at != null && !isJdk(at); at = at.getSuperclass()) {
            Arrays.stream(at.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                    .forEach(fields::add);
        }
        return fields;
    }

    /** Finds a field or method that has one of the annotations. */
    public static Optional<AccessibleObject> marked(Class<?> type, String... names) {
        return Stream.<AccessibleObject[]>of(
                        fields(type).toArray(Field[]::new), type.getDeclaredMethods(), type.getMethods())
                .flatMap(Arrays::stream)
                .filter(member -> annotation(member, names).isPresent())
                .findFirst();
    }

    /** Returns the type of a field or parameter, or the one that a setter takes. */
    public static JavaType valueType(Annotated member) {
        return member instanceof AnnotatedMethod setter && setter.getParameterCount() > 0
                ? setter.getParameterType(0)
                : member.getType();
    }

    public static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    /** Finds the class or interface of this name among a class and its supertypes. */
    public static Optional<Class<?>> supertype(@Nullable Class<?> type, String name) {
        if (type == null || type.getName().endsWith(name)) {
            return Optional.ofNullable(type);
        }
        return supertype(type.getSuperclass(), name)
                .or(() -> Arrays.stream(type.getInterfaces())
                        .flatMap(parent -> supertype(parent, name).stream())
                        .findFirst());
    }
}
