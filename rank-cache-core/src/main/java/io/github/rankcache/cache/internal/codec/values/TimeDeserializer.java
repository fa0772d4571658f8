package io.github.rankcache.cache.internal.codec.values;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.sql.Timestamp;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/**
 * Reads an ISO date, time or time stamp into any date or time type that can hold it. A date alone is in the JVM's zone,
 * as it is for JDBC: {@code 2024-03-01} is a {@code Date} at local midnight.
 */
public final class TimeDeserializer extends DelegatingDeserializer {
    /** A date, a time with or without an offset, or both. Longer years, as of infinity, are left to Jackson. */
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .optionalStart()
            .appendValue(ChronoField.YEAR, 4)
            .appendPattern("-MM-dd['T'][ ]")
            .optionalEnd()
            .optionalStart()
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[XXX]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** A time, or an interval of days and less as PostgreSQL writes it: {@code 2 days 01:30:00}. */
    private static final Pattern INTERVAL =
            Pattern.compile("(?:(-?\\d{1,9}) days? ?)?(?:([+-]?)(\\d{1,9}):(\\d\\d):(\\d\\d(?:\\.\\d{1,9})?))?");

    /** Some go through java.sql, whose calendar differs from java.time's before 1900. */
    private static final Map<Class<?>, Function<LocalDateTime, Object>> LOCAL = Map.of(
            LocalDateTime.class, time -> time,
            LocalDate.class, LocalDateTime::toLocalDate,
            LocalTime.class, LocalDateTime::toLocalTime,
            java.sql.Date.class, time -> java.sql.Date.valueOf(time.toLocalDate()),
            java.sql.Time.class,
                    time -> new java.sql.Time(Timestamp.valueOf(time).getTime()));

    private static final Map<Class<?>, Function<ZonedDateTime, Object>> ZONED = Map.of(
            Instant.class,
            ZonedDateTime::toInstant,
            OffsetDateTime.class,
            ZonedDateTime::toOffsetDateTime,
            ZonedDateTime.class,
            time -> time,
            Timestamp.class,
            TimeDeserializer::timestamp,
            Date.class,
            time -> Date.from(timestamp(time).toInstant()),
            Calendar.class,
            time -> new Calendar.Builder().setInstant(timestamp(time)).build());

    private final Class<?> type;
    private final @Nullable ZoneId sqlZone;
    private final JsonFormat.Value format;

    /** {@code sqlZone} is that of a time stamp that has none, or null for the JVM's. */
    public TimeDeserializer(
            ValueDeserializer<?> standard, Class<?> type, @Nullable ZoneId sqlZone, JsonFormat.Value format) {
        super(standard);
        this.type = type;
        this.sqlZone = sqlZone;
        this.format = format;
    }

    public static boolean handles(Class<?> type) {
        return LOCAL.containsKey(type) || isZoned(type) || type == Duration.class;
    }

    /** Tells whether the type is a point in time, so that a time stamp needs a zone to fill it. */
    public static boolean isZoned(Class<?> type) {
        return ZONED.containsKey(type);
    }

    private static Timestamp timestamp(ZonedDateTime time) {
        return time.getZone() instanceof ZoneOffset || !time.getZone().equals(ZoneId.systemDefault())
                ? Timestamp.from(time.toInstant())
                : Timestamp.valueOf(time.toLocalDateTime());
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new TimeDeserializer(standard, type, sqlZone, format);
    }

    @Override
    public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        return new TimeDeserializer(
                context.handleSecondaryContextualization(getDelegatee(), property, context.constructType(type)),
                type,
                sqlZone,
                findFormatOverrides(context, property, type));
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        String text = json.getValueAsString("");
        boolean number = ExactDeserializer.isNumber(text);
        // Jackson reads a number as a time whatever the pattern, but a pattern may also be all digits.
        boolean hasUnit =
                format.getShape().isNumeric() || (format.hasPattern() && json.hasToken(JsonToken.VALUE_STRING));
        if (number && !hasUnit) {
            return context.reportInputMismatch(
                    this, "%s has no unit. Convert it to a time stamp or an interval in the query.", text);
        }
        // A date or time column is never stored with a space.
        if (format.hasPattern() && text.contains(" ")) {
            try {
                return super.deserialize(json, context);
            } catch (DatabindException e) {
                // The pattern did not write it after all.
            }
        }
        Object time = number || text.isEmpty() ? null : type == Duration.class ? interval(text) : fromIso(text);
        return time != null ? time : super.deserialize(json, context);
    }

    private static @Nullable Duration interval(String text) {
        Matcher parts = INTERVAL.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        Duration days = Duration.ofDays(parts.group(1) == null ? 0 : Long.parseLong(parts.group(1)));
        return parts.group(3) == null
                ? days
                : days.plus(Duration.parse(
                        parts.group(2) + "PT" + parts.group(3) + "H" + parts.group(4) + "M" + parts.group(5) + "S"));
    }

    /** Returns null if the text is not in ISO 8601, or lacks a date that the type needs. */
    private @Nullable Object fromIso(String text) {
        ParsePosition end = new ParsePosition(0);
        TemporalAccessor parsed = ISO.parse(text, end);
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        ZoneOffset offset = parsed.query(TemporalQueries.offset());
        boolean timeAlone = type == LocalTime.class || type == java.sql.Time.class;
        if (end.getIndex() < text.length()
                || (date == null && (offset != null || !(timeAlone || type == Date.class)))) {
            return null;
        }
        LocalDateTime local = LocalDateTime.of(
                requireNonNullElse(date, LocalDate.EPOCH), requireNonNullElse(time, LocalTime.MIDNIGHT));
        ZoneId jvm = ZoneId.systemDefault();
        Function<ZonedDateTime, Object> zoned = ZONED.get(type);
        if (zoned != null) {
            boolean inSqlZone = sqlZone != null && date != null && time != null;
            return zoned.apply(local.atZone(offset != null ? offset : inSqlZone ? sqlZone : jvm));
        }
        if (offset != null) {
            local = LocalDateTime.ofInstant(local.toInstant(offset), jvm);
        }
        if (timeAlone
                ? date != null
                : type != LocalDateTime.class && !local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new DateTimeException(text + " does not fit a " + type.getName() + ". Cast it in the query.");
        }
        return requireNonNull(LOCAL.get(type)).apply(local);
    }
}
