package io.github.rankcache.cache.internal.codec.binding;

import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;
import tools.jackson.databind.introspect.AnnotatedConstructor;
import tools.jackson.databind.introspect.PotentialCreator;

/** Creates the classes that have neither a constructor without arguments nor one that Jackson finds by itself. */
final class Constructors extends ValueInstantiators.Base {

    /** Picks Kotlin's primary constructor, or else the one that takes the most of the class's fields by name. */
    static @Nullable PotentialCreator preferred(
            Class<?> type, List<PotentialCreator> constructors, boolean hasNoArgConstructor) {
        if (!isOrdinary(type)) {
            return null;
        }
        Optional<PotentialCreator> primary = constructors.stream()
                .filter(candidate -> isKotlin(type) && KotlinConstructor.isPreferred(of(candidate)))
                .findFirst();
        if (primary.isPresent() || hasNoArgConstructor) {
            return primary.orElse(null);
        }
        Set<String> fields = Classes.fields(type).stream().map(Field::getName).collect(Collectors.toSet());
        // A single argument is left to Jackson, which may pass it a whole value.
        return constructors.stream()
                .filter(candidate -> candidate.paramCount() > 1
                        && Arrays.stream(of(candidate).getParameters())
                                .allMatch(
                                        parameter -> parameter.isNamePresent() && fields.contains(parameter.getName())))
                .max(Comparator.comparingInt(PotentialCreator::paramCount))
                .orElse(null);
    }

    private static Constructor<?> of(PotentialCreator candidate) {
        return (Constructor<?>) candidate.creator().getAnnotated();
    }

    /** Only if this is true may {@link KotlinConstructor} be loaded. */
    static boolean isKotlin(Class<?> type) {
        return KotlinDetector.isKotlinReflectPresent() && KotlinDetector.isKotlinType(type) && isOrdinary(type);
    }

    private static boolean isOrdinary(Class<?> type) {
        return !Classes.isJdk(type)
                && !type.isEnum()
                && !Modifier.isAbstract(type.getModifiers())
                && !ClassUtils.isInnerClass(type);
    }

    @Override
    public ValueInstantiator modifyValueInstantiator(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueInstantiator standard) {
        Class<?> type = bean.getBeanClass();
        return isKotlin(type) && standard.getWithArgsCreator() instanceof AnnotatedConstructor constructor
                ? KotlinConstructor.withDefaults(standard, constructor.getAnnotated())
                : standard;
    }
}
