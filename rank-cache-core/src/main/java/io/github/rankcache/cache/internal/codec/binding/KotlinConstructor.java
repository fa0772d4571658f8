package io.github.rankcache.cache.internal.codec.binding;

import io.github.rankcache.internal.support.Text;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.jvm.KCallablesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.PropertyValueBuffer;

/**
 * Calls a constructor through kotlin-reflect, which gives a parameter its default value where the row has none.
 * Spring's {@code instantiateClass} would do the same, but cannot pass a value class, nor tell null from no value.
 */
final class KotlinConstructor extends ValueInstantiator.Delegating {
    private static final long serialVersionUID = 1L;

    private final transient KFunction<?> constructor;

    private KotlinConstructor(ValueInstantiator standard, KFunction<?> constructor) {
        super(standard);
        this.constructor = constructor;
        KCallablesJvm.setAccessible(constructor, true);
    }

    /** Tells whether to use it. A class without default values may as well be created empty and then filled. */
    static boolean isPreferred(Constructor<?> candidate) {
        Class<?> type = candidate.getDeclaringClass();
        Constructor<?> primary = BeanUtils.findPrimaryConstructor(type);
        boolean canBeEmpty =
                Arrays.stream(type.getDeclaredConstructors()).anyMatch(other -> other.getParameterCount() == 0);
        return declaration(candidate)
                .filter(declared -> primary != null && primary.equals(ReflectJvmMapping.getJavaConstructor(declared)))
                .filter(declared -> !canBeEmpty || hasDefaults(declared))
                .isPresent();
    }

    /** Kotlin records the names of parameters for kotlin-reflect, and for Java only with {@code -java-parameters}. */
    static @Nullable String parameterName(Constructor<?> constructor, int index) {
        return declaration(constructor)
                .filter(declared -> isPreferred(constructor))
                .map(declared -> declared.getParameters().get(index).getName())
                .orElse(null);
    }

    static ValueInstantiator withDefaults(ValueInstantiator standard, Constructor<?> constructor) {
        return declaration(constructor)
                .filter(KotlinConstructor::hasDefaults)
                .<ValueInstantiator>map(declared -> new KotlinConstructor(standard, declared))
                .orElse(standard);
    }

    private static boolean hasDefaults(KFunction<?> declared) {
        return declared.getParameters().stream().anyMatch(KParameter::isOptional);
    }

    /** With a value class among its parameters, Kotlin knows a constructor by a bridge that takes one more. */
    private static Optional<KFunction<?>> declaration(Constructor<?> real) {
        int count = real.getParameterCount();
        for (KFunction<?> declared :
                JvmClassMappingKt.getKotlinClass(real.getDeclaringClass()).getConstructors()) {
            Constructor<?> bridge = ReflectJvmMapping.getJavaConstructor(declared);
            if (bridge != null
                    && declared.getParameters().size() == count
                    && Arrays.equals(bridge.getParameterTypes(), 0, count, real.getParameterTypes(), 0, count)) {
                return Optional.of(declared);
            }
        }
        return Optional.empty();
    }

    @Override
    public Object createFromObjectWith(
            DeserializationContext context, SettableBeanProperty[] properties, PropertyValueBuffer buffer) {
        Object[] values = buffer.getParameters(context, properties);
        Map<KParameter, @Nullable Object> arguments = new HashMap<>();
        List<String> missing = new ArrayList<>();
        try {
            for (KParameter parameter : constructor.getParameters()) {
                SettableBeanProperty property = properties[parameter.getIndex()];
                if (!buffer.hasParameter(property)) {
                    if (parameter.isOptional()) {
                        continue;
                    }
                    missing.add(property.getName());
                }
                arguments.put(parameter, boxed(values[parameter.getIndex()], parameter));
            }
            return constructor.callBy(arguments);
        } catch (Exception e) { // Kotlin throws checked exceptions without declaring them
            throw DatabindException.from(
                    context, "Its constructor failed, with no value for " + missing + ": " + Text.reason(e), e);
        }
    }

    /** Jackson sees only the value inside a value class. */
    private static @Nullable Object boxed(@Nullable Object value, KParameter parameter) {
        return value != null
                        && parameter.getType().getClassifier() instanceof KClass<?> type
                        && type.isValue()
                        && !type.isInstance(value)
                ? BeanUtils.instantiateClass(
                        JvmClassMappingKt.getJavaClass(type).getDeclaredConstructors()[0], value)
                : value;
    }
}
