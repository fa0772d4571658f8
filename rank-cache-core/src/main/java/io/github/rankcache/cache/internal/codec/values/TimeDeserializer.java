package io.github.rankcache.cache.internal.codec.values;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.github.rankcache.cache.internal.codec.frameworks.Warnings;
import java.sql.Timestamp;
import java.text.ParsePosition;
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
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/**
 * Reads an ISO date, time or time stamp into any date or time type, as JDBC would. Where the text or the type has no
 * zone, the JVM's applies: {@code 2024-03-01} is a {@code Date} at local midnight.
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

    private static final Map<Class<?>, Function<LocalDateTime, Object>> FROM_LOCAL = Map.ofEntries(
            Map.entry(LocalDateTime.class, time -> time),
            Map.entry(LocalDate.class, LocalDateTime::toLocalDate),
            Map.entry(LocalTime.class, LocalDateTime::toLocalTime),
            Map.entry(Instant.class, time -> inJvmZone(time).toInstant()),
            Map.entry(OffsetDateTime.class, time -> inJvmZone(time).toOffsetDateTime()),
            Map.entry(ZonedDateTime.class, TimeDeserializer::inJvmZone),
            // These go through java.sql, whose calendar differs from java.time's before 1900.
            Map.entry(Timestamp.class, Timestamp::valueOf),
            Map.entry(Date.class, time -> Date.from(Timestamp.valueOf(time).toInstant())),
            Map.entry(java.sql.Date.class, time -> java.sql.Date.valueOf(time.toLocalDate())),
            Map.entry(java.sql.Time.class, time -> java.sql.Time.valueOf(time.toLocalTime())),
            Map.entry(
                    Calendar.class,
                    time -> new Calendar.Builder()
                            .setInstant(Timestamp.valueOf(time))
                            .build()));

    private static final Map<Class<?>, Function<OffsetDateTime, Object>> FROM_OFFSET = Map.of(
            Instant.class, OffsetDateTime::toInstant,
            OffsetDateTime.class, time -> time,
            ZonedDateTime.class, OffsetDateTime::toZonedDateTime,
            Timestamp.class, time -> Timestamp.from(time.toInstant()),
            Date.class, time -> Date.from(time.toInstant()),
            Calendar.class,
                    time -> new Calendar.Builder()
                            .setInstant(Date.from(time.toInstant()))
                            .build());

    private final Class<?> type;
    private final Origin origin;

    /** The property's {@code @JsonFormat} pattern, or empty. */
    private final String pattern;

    private final String name;
    private final Warnings warnings;

    public TimeDeserializer(ValueDeserializer<?> standard, Class<?> type, Origin origin, Warnings warnings) {
        this(standard, type, origin, "", "a value", warnings);
    }

    private TimeDeserializer(
            ValueDeserializer<?> standard,
            Class<?> type,
            Origin origin,
            String pattern,
            String name,
            Warnings warnings) {
        super(standard);
        this.name = name;
        this.warnings = warnings;
        this.type = type;
        this.origin = origin;
        this.pattern = pattern;
    }

    public static boolean handles(Class<?> type) {
        return FROM_LOCAL.containsKey(type);
    }

    private static ZonedDateTime inJvmZone(LocalDateTime time) {
        return time.atZone(ZoneId.systemDefault());
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
        return new TimeDeserializer(standard, type, origin, pattern, name, warnings);
    }

    @Override
    public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
        JsonFormat.Value format = findFormatOverrides(context, property, type);
        return new TimeDeserializer(
                context.handleSecondaryContextualization(getDelegatee(), property, context.constructType(type)),
                type,
                origin,
                format.hasPattern() ? format.getPattern() : "",
                property == null ? name : property.getName(),
                warnings);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) {
        String text = json.hasToken(JsonToken.VALUE_STRING) ? json.getString() : "";
        if (mayBeInPattern(text)) {
            try {
                return super.deserialize(json, context);
            } catch (DatabindException e) {
                // The pattern did not write it after all.
            }
        }
        Object time = text.isEmpty() ? null : fromIso(text);
        return time != null ? time : checkUnit(super.deserialize(json, context));
    }

    /** Milliseconds taken for seconds give a year past 30000. Seconds taken for milliseconds give January 1970. */
    @SuppressWarnings("JavaUtilDate") // java.sql.Date has no toInstant
    private Object checkUnit(Object time) {
        boolean implausible = time instanceof Date date
                ? date.getTime() > 1_000_000_000L && date.getTime() < 2_500_000_000L
                : time instanceof TemporalAccessor temporal && isFarOff(temporal);
        if (implausible && origin != Origin.HANDLER) {
            warnings.once("The " + type.getSimpleName() + " for " + name + " is probably wrong. A number is read as"
                    + " milliseconds since 1970 for a Date, as days for a LocalDate, and as seconds for an Instant."
                    + " If the column has another unit, convert it to a time stamp in the query.");
        }
        return time;
    }

    /** The years up to 999,999,999 that stand for a database's infinity are meant. */
    private static boolean isFarOff(TemporalAccessor time) {
        long year = time instanceof Instant instant
                ? 1970
                        + instant.getEpochSecond()
                                / ChronoUnit.YEARS.getDuration().toSeconds()
                : time.isSupported(ChronoField.YEAR) ? time.get(ChronoField.YEAR) : 0;
        return year > 10_000 && year < 10_000_000;
    }

    /**
     * Tells whether the text has the shape of the property's own pattern, and so is in that pattern's zone. A date or
     * time column never is, though it may look the same.
     */
    private boolean mayBeInPattern(String text) {
        return !pattern.isEmpty()
                && (text.contains(" ") || (origin == Origin.HANDLER && pattern.contains("mm") == text.contains(":")));
    }

    /** Returns null if the text is not in ISO 8601, or lacks a date that the type needs. */
    private @Nullable Object fromIso(String text) {
        ParsePosition end = new ParsePosition(0);
        TemporalAccessor parsed = ISO.parse(text, end);
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        ZoneOffset offset = parsed.query(TemporalQueries.offset());
        boolean takesTimeAlone =
                offset == null && (type == LocalTime.class || type == java.sql.Time.class || type == Date.class);
        if (end.getIndex() < text.length() || (date == null && !takesTimeAlone)) {
            return null;
        }
        LocalDateTime local = LocalDateTime.of(
                requireNonNullElse(date, LocalDate.EPOCH), requireNonNullElse(time, LocalTime.MIDNIGHT));
        if (offset != null) {
            OffsetDateTime exact = local.atOffset(offset);
            Function<OffsetDateTime, Object> keepingInstant = FROM_OFFSET.get(type);
            if (keepingInstant != null) {
                return keepingInstant.apply(exact);
            }
            local = exact.atZoneSameInstant(ZoneId.systemDefault()).toLocalDateTime();
        }
        return requireNonNull(FROM_LOCAL.get(type)).apply(local);
    }
}
