package io.github.rankcache.cache.internal.codec.values;

import io.github.rankcache.cache.internal.codec.frameworks.Classes;
import io.github.rankcache.cache.internal.codec.frameworks.OrmMapping;
import io.github.rankcache.internal.support.Text;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.introspect.AnnotatedMember;

/** Reads the columns that JPA reads in another way than Jackson would. */
public final class JpaDeserializer extends ValueDeserializer<Object> {
    private final BiFunction<JsonParser, DeserializationContext, @Nullable Object> read;

    private JpaDeserializer(BiFunction<JsonParser, DeserializationContext, @Nullable Object> read) {
        this.read = read;
    }

    @Override
    public @Nullable Object deserialize(JsonParser json, DeserializationContext context) {
        return read.apply(json, context);
    }

    /** Returns null for a property that Jackson reads correctly, and throws for one whose mapping cannot be applied. */
    public static @Nullable JpaDeserializer of(
            AnnotatedMember property, String name, Origin origin, @Nullable ZoneId hibernateZone) {
        JavaType type = Classes.valueType(property);
        boolean inEntity = OrmMapping.isEntity(property.getDeclaringClass());
        Class<?> converter = OrmMapping.converter(Classes.annotations(property)).orElse(null);
        String enumType = OrmMapping.enumType(Classes.annotations(property))
                .or(() -> inEntity ? Optional.of("ORDINAL") : Optional.empty())
                .filter(stored -> type.isEnumType()
                        && OrmMapping.enumCode(type.getRawClass()).isEmpty())
                .orElse("");
        boolean ambiguous = converter != null
                || (enumType.equals("ORDINAL")
                        && Classes.marked(type.getRawClass(), ".JsonValue").isPresent());
        if (origin == Origin.RESHAPED_QUERY && ambiguous) {
            throw new IllegalArgumentException(name + " is converted by JPA, and the value-handler may have converted"
                    + " it already. Read the cache as a record, or load the rows with a handler.");
        }
        if (converter != null) {
            return converted(converter, name);
        }
        if (!enumType.isEmpty()) {
            return constant(type, enumType.equals("ORDINAL"));
        }
        if (inEntity && type.hasRawClass(Duration.class)) {
            return new JpaDeserializer((json, context) -> ExactDeserializer.isNumber(json.getValueAsString(""))
                    ? Duration.ofNanos(context.readValue(json, long.class))
                    : context.readValue(json, type));
        }
        if (inEntity
                && hibernateZone != null
                && (type.hasRawClass(LocalDateTime.class) || type.hasRawClass(LocalTime.class))) {
            return new JpaDeserializer((json, context) -> inJvmZone(context.readValue(json, type), hibernateZone));
        }
        return null;
    }

    private static @Nullable Object inJvmZone(@Nullable Object value, ZoneId stored) {
        LocalDateTime time = value instanceof LocalTime alone ? alone.atDate(LocalDate.EPOCH) : (LocalDateTime) value;
        time = time == null ? null : LocalDateTime.ofInstant(time.atZone(stored).toInstant(), ZoneId.systemDefault());
        return time != null && value instanceof LocalTime ? time.toLocalTime() : time;
    }

    /** JPA goes by position or name, whatever the enum's {@code @JsonValue}. */
    private static JpaDeserializer constant(JavaType type, boolean byOrdinal) {
        Map<String, Object> constants = new HashMap<>();
        Object[] all = type.getRawClass().getEnumConstants();
        for (int ordinal = 0; ordinal < all.length; ordinal++) {
            constants.put(((Enum<?>) all[ordinal]).name(), all[ordinal]);
            if (byOrdinal) {
                constants.put(Integer.toString(ordinal), all[ordinal]);
            }
        }
        return new JpaDeserializer((json, context) -> {
            String text = EnumCodeDeserializer.flagAsNumber(json.getValueAsString(""));
            if (byOrdinal && !constants.containsKey(text) && ExactDeserializer.isNumber(text)) {
                return context.handleWeirdStringValue(type.getRawClass(), text, "no constant has this position");
            }
            return constants.containsKey(text) ? constants.get(text) : context.readValue(json, type);
        });
    }

    private static JpaDeserializer converted(Class<?> converter, String name) {
        boolean standsAlone = Arrays.stream(converter.getDeclaredConstructors())
                        .anyMatch(constructor -> constructor.getParameterCount() == 0)
                && Classes.marked(converter, ".Autowired", ".Inject", ".Resource", ".Value")
                        .isEmpty();
        Class<?> contract = Classes.supertype(converter, ".persistence.AttributeConverter")
                .filter(found -> standsAlone)
                .orElseThrow(() -> new IllegalArgumentException(name + " is converted by " + converter.getName()
                        + ", which needs injection. Load the rows with a handler."));
        Object instance = BeanUtils.instantiateClass(converter);
        Method convert = ClassUtils.getMethod(contract, "convertToEntityAttribute", Object.class);
        Class<?> column =
                ResolvableType.forClass(contract, converter).getGeneric(1).toClass();
        return new JpaDeserializer((json, context) -> {
            try {
                return convert.invoke(instance, new Object[] {context.readValue(json, column)});
            } catch (ReflectiveOperationException e) {
                throw DatabindException.from(context, converter.getName() + " refused the value: " + Text.reason(e), e);
            }
        });
    }
}
