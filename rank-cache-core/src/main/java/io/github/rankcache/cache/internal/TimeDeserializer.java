package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Binds a time stamp with no zone to a type that has one, and the reverse, in the JVM's zone as JDBC does. */
final class TimeDeserializer extends DelegatingDeserializer {
    private static final Pattern STAMP = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(Z|[+-]\\d\\d:\\d\\d)?");
    private static final Map<Class<?>, Function<ZonedDateTime, Object>> TYPES = Map.of(
            Instant.class,
            ZonedDateTime::toInstant,
            OffsetDateTime.class,
            ZonedDateTime::toOffsetDateTime,
            ZonedDateTime.class,
            time -> time,
            LocalDateTime.class,
            ZonedDateTime::toLocalDateTime,
            Date.class,
            time -> Date.from(time.toInstant()),
            Timestamp.class,
            time -> Timestamp.from(time.toInstant()));

    private final Class<?> type;

    TimeDeserializer(ValueDeserializer<?> standard, Class<?> type) {
        super(standard);
        this.type = type;
    }

    static boolean handles(Class<?> type) {
        return TYPES.containsKey(type);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new TimeDeserializer(standard, type);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        if (json.hasToken(JsonToken.VALUE_STRING)) {
            String text = json.getString();
            Matcher stamp = STAMP.matcher(text);
            boolean wantsZone = type != LocalDateTime.class;
            if (stamp.matches() && wantsZone == (stamp.start(1) < 0)) {
                ZonedDateTime time = wantsZone
                        ? LocalDateTime.parse(text).atZone(ZoneId.systemDefault())
                        : OffsetDateTime.parse(text).atZoneSameInstant(ZoneId.systemDefault());
                return requireNonNull(TYPES.get(type)).apply(time);
            }
        }
        return super.deserialize(json, context);
    }
}
