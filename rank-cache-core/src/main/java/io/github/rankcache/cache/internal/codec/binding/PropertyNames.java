package io.github.rankcache.cache.internal.codec.binding;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.Jackson2;
import io.github.rankcache.cache.internal.codec.frameworks.OrmMapping;
import io.github.rankcache.cache.internal.codec.naming.Fields;
import io.github.rankcache.cache.internal.codec.values.JpaDeserializer;
import io.github.rankcache.cache.internal.codec.values.Origin;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.BeanPropertyDefinition;

/**
 * Finds the property of a class that a stored field fills, ignoring letter case and underscores. In a query's row, the
 * column that a mapper would read comes first: the one in the property's annotations, or else its Java field's name. In
 * a handler's, the property's own name does.
 */
final class PropertyNames {
    private final Map<String, Match> exact = new HashMap<>();
    private final Map<String, Match> loose = new HashMap<>();
    private final Function<String, Optional<Match>> matches =
            Fields.remembering(field -> Optional.ofNullable(exact.getOrDefault(field, loose.get(Fields.loose(field)))));

    /**
     * Where a field goes.
     *
     * @param preferred the name of a field that comes before this one, or null if none does
     * @param nested whether JSON text should be parsed for it
     * @param embeddedField the field that it fills inside the property, if that is a JPA embedded object
     */
    record Match(
            String property,
            @Nullable String preferred,
            boolean nested,
            @Nullable String embeddedField) {}

    PropertyNames(BeanDeserializerBase bean, Class<?> type, Origin origin, DeserializationContext context) {
        DeserializationConfig config = context.getConfig();
        List<Field> fields = Classes.fields(type);
        Map<String, Match> others = new HashMap<>();
        bean.properties().forEachRemaining(property -> {
            String name = property.getName();
            List<String> javaNames = javaNames(property, config);
            Optional<Field> field = javaNames.stream()
                    .flatMap(javaName -> fields.stream().filter(one -> Fields.same(one.getName(), javaName)))
                    .findFirst();
            List<Annotation> annotations = Stream.concat(
                            Stream.ofNullable(property.getMember()).flatMap(Classes::annotations),
                            field.stream().flatMap(one -> Arrays.stream(one.getAnnotations())))
                    .toList();
            String column = OrmMapping.column(annotations)
                    .or(() -> field.map(Field::getName))
                    .orElse(name);
            String first = origin == Origin.HANDLER ? name : column;
            Match best = new Match(name, null, isNested(property), null);
            exact.put(first, best);
            loose.putIfAbsent(Fields.loose(first), best);

            Match other = new Match(name, first, best.nested(), null);
            javaNames.forEach(alias -> others.putIfAbsent(Fields.loose(alias), other));
            others.put(Fields.loose(column), other);
            property.findAliases(config).forEach(alias -> others.put(Fields.loose(alias.getSimpleName()), other));
            OrmMapping.embeddedColumns(annotations, property.getType().getRawClass())
                    .forEach((part, inner) -> others.put(Fields.loose(part), new Match(name, first, false, inner)));
        });
        addUnwrapped(fields, context);
        others.forEach(loose::putIfAbsent);
    }

    /** The properties of a {@code @JsonUnwrapped} object are fields of the same row. */
    private void addUnwrapped(List<Field> fields, DeserializationContext context) {
        for (Field field : fields) {
            JsonUnwrapped unwrapped = field.getAnnotation(JsonUnwrapped.class);
            if (unwrapped != null && unwrapped.enabled()) {
                for (BeanPropertyDefinition inner : context.introspectBeanDescription(
                                context.constructType(field.getType()))
                        .findProperties()) {
                    String name = unwrapped.prefix() + inner.getName() + unwrapped.suffix();
                    Match match = new Match(name, null, false, null);
                    exact.putIfAbsent(name, match);
                    loose.putIfAbsent(Fields.loose(name), match);
                }
            }
        }
    }

    @Nullable
    Match find(String field) {
        return matches.apply(field).orElse(null);
    }

    /**
     * Lombok names the accessors of {@code boolean isTop} as it would those of {@code top}, so a flag has both names.
     */
    private static List<String> javaNames(SettableBeanProperty property, DeserializationConfig config) {
        List<String> names = new ArrayList<>(List.of(property.getName()));
        AnnotatedMember member = property.getMember();
        if (member instanceof AnnotatedParameter) {
            Optional.ofNullable(config.getAnnotationIntrospector().findImplicitPropertyName(config, member))
                    .ifPresent(names::add);
        } else if (member != null) {
            names.add(
                    member instanceof AnnotatedMethod
                            ? member.getName().replaceFirst("^(set|with)(?=\\p{Lu})", "")
                            : member.getName());
        }
        if (ClassUtils.resolvePrimitiveIfNecessary(property.getType().getRawClass()) == Boolean.class) {
            for (String name : List.copyOf(names)) {
                names.add(name.matches("is[\\p{Lu}_].*") ? name.substring(2) : "is" + name);
            }
        }
        return names;
    }

    private static boolean isNested(SettableBeanProperty property) {
        JavaType type = property.getType();
        ValueDeserializer<?> deserializer = property.getValueDeserializer();
        if (deserializer instanceof JpaDeserializer) {
            return false;
        }
        return type.isContainerType()
                || type.isTypeOrSubTypeOf(JsonNode.class)
                || Jackson2.isNode(type.getRawClass())
                || property.hasValueTypeDeserializer()
                || (deserializer != null && deserializer.getDelegatee() instanceof BeanDeserializerBase);
    }
}
