package io.github.rankcache.cache.internal.codec.values;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Reads a number or a flag into any type that can hold it exactly. Jackson would round it, or let it wrap around. */
public final class ExactDeserializer extends DelegatingDeserializer {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)(e[+-]?\\d{1,3})?");

    private static final Map<Class<?>, Function<BigDecimal, Object>> EXACT = Map.of(
            Boolean.class, number -> ifKept(number, number.signum() == 0 ? "0" : "1", number.signum() != 0),
            Byte.class, BigDecimal::byteValueExact,
            Short.class, BigDecimal::shortValueExact,
            Integer.class, BigDecimal::intValueExact,
            Long.class, BigDecimal::longValueExact,
            BigInteger.class, BigDecimal::toBigIntegerExact,
            BigDecimal.class, number -> number,
            Float.class, number -> nearest(number, number.floatValue()),
            Double.class, number -> nearest(number, number.doubleValue()));

    private final Class<?> type;

    public ExactDeserializer(ValueDeserializer<?> standard, Class<?> type) {
        super(standard);
        this.type = ClassUtils.resolvePrimitiveIfNecessary(type);
    }

    public static boolean handles(Class<?> type) {
        return EXACT.containsKey(ClassUtils.resolvePrimitiveIfNecessary(type));
    }

    static boolean isNumber(String text) {
        return NUMBER.matcher(text.toLowerCase(Locale.ROOT)).matches();
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new ExactDeserializer(standard, type);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        JsonToken token = json.currentToken();
        // Jackson checks the range of these itself.
        boolean whole = token == JsonToken.VALUE_NUMBER_INT && (type == Long.class || type == Integer.class);
        if (whole || !token.isScalarValue()) {
            return super.deserialize(json, context);
        }
        String text = json.getString().strip();
        String digits = switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> "1";
            case "false" -> "0";
            case "y", "yes", "t" -> type == Boolean.class ? "1" : text;
            case "n", "no", "f" -> type == Boolean.class ? "0" : text;
            default -> text;
        };
        if (!token.isNumeric() && !isNumber(digits)) {
            return super.deserialize(json, context);
        }
        try {
            return requireNonNull(EXACT.get(type)).apply(new BigDecimal(digits));
        } catch (ArithmeticException | NumberFormatException e) {
            return context.reportInputMismatch(
                    this,
                    "%s does not fit a %s. Use a wider type, or cast it in the query.",
                    text,
                    type.getSimpleName());
        }
    }

    /** No binary fraction equals 0.1, so one counts as exact if it gives back every digit. */
    private static Object nearest(BigDecimal number, Number binary) {
        BigDecimal digits = new BigDecimal(binary.doubleValue()).round(new MathContext(number.precision()));
        return ifKept(number, digits.compareTo(number) == 0 ? digits.toString() : binary.toString(), binary);
    }

    private static Object ifKept(BigDecimal number, String kept, Object value) {
        if (new BigDecimal(kept).compareTo(number) != 0) {
            throw new ArithmeticException();
        }
        return value;
    }
}
