package io.github.rankcache.cache.internal.codec.binding;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.naming.Fields;
import java.lang.reflect.Modifier;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.BeanPropertyDefinition;

/**
 * JPA and MyBatis fill any field, also a private or final one such as {@code private final List<Pet> pets}. So Jackson
 * is shown them all, and this takes back those that are no part of a row.
 */
final class HiddenFields {

    private HiddenFields() {}

    static List<BeanPropertyDefinition> withoutInternals(List<BeanPropertyDefinition> properties) {
        List<BeanPropertyDefinition> kept = new ArrayList<>(properties);
        kept.removeIf(property -> isFieldAlone(property) && isInternal(property, properties));
        return kept;
    }

    private static boolean isFieldAlone(BeanPropertyDefinition property) {
        return property.hasField() && !property.hasSetter() && !property.hasConstructorParameter();
    }

    private static boolean isInternal(BeanPropertyDefinition property, List<BeanPropertyDefinition> all) {
        AnnotatedField field = property.getField();
        // The accessors of isTop belong to the property top, and those of uName to uname.
        String plain = field.getName().replaceFirst("^is(?=\\p{Lu})", "");
        boolean hasAccessor = all.stream()
                .anyMatch(other -> (other.hasSetter() || other.hasConstructorParameter())
                        && !other.hasField()
                        && Fields.same(other.getInternalName(), plain));
        boolean declared = Classes.annotations(field).findAny().isPresent()
                || field.isPublic()
                || (property.hasGetter() && !Modifier.isFinal(field.getModifiers()));
        return hasAccessor || Classes.isJdk(field.getDeclaringClass()) || !(declared || holdsData(field.getType()));
    }

    /** Leaves out fields that hold a logger, a lock or a service, which Jackson might fail even to inspect. */
    private static boolean holdsData(JavaType type) {
        if (type.isContainerType() || type.isReferenceType()) {
            return (type.getKeyType() == null
                            || BeanUtils.isSimpleValueType(type.getKeyType().getRawClass()))
                    && holdsData(type.getContentType());
        }
        Class<?> raw = type.getRawClass();
        return BeanUtils.isSimpleValueType(raw)
                || Stream.of(TemporalAmount.class, Calendar.class, JsonNode.class)
                        .anyMatch(type::isTypeOrSubTypeOf)
                || raw == Object.class
                || Jackson2.isNode(raw)
                || raw.isAnnotationPresent(JsonTypeInfo.class)
                || !(type.isAbstract() || Classes.isJdk(raw));
    }
}
