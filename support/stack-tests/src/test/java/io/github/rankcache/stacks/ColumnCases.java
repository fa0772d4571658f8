package io.github.rankcache.stacks;

import static io.github.rankcache.testing.TestDatabase.H2;
import static io.github.rankcache.testing.TestDatabase.MARIADB;
import static io.github.rankcache.testing.TestDatabase.MYSQL;
import static io.github.rankcache.testing.TestDatabase.POSTGRESQL;

import io.github.rankcache.testing.TestDatabase;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.ZoneId;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** The column types that {@link ColumnTypesTests} tries, and what each must give. */
final class ColumnCases {
    private static final Set<TestDatabase> ALL = Set.of(TestDatabase.values());
    private static final Set<TestDatabase> MYSQLS = Set.of(MYSQL, MARIADB);
    private static final Set<TestDatabase> STANDARD = Set.of(H2, POSTGRESQL);
    private static final Set<TestDatabase> PG = Set.of(POSTGRESQL);
    private static final UUID ID = UUID.fromString("0f8fad5b-d9cb-469f-a165-70867728950e");
    private static final String ID_BYTES = "x'" + ID.toString().replace("-", "") + "'";

    private ColumnCases() {}

    enum Mood {
        SAD,
        HAPPY
    }

    /**
     * A value in a cached row.
     *
     * @param stored its JSON in Redis, or null if it is left out
     * @param reads what it is as each Java type that can hold it; a class stands for a null of that class
     */
    record Value(Set<TestDatabase> in, String type, String literal, String stored, List<Object> reads) {
        Value(Set<TestDatabase> in, String type, String literal, String stored, Object... reads) {
            this(in, type, literal, stored, List.of(reads));
        }
    }

    /** An id column, with one id as SQL spells it and as the library does. */
    record Id(Set<TestDatabase> in, String type, String literal, String id) {}

    /** An {@code event_time}, with one time in the board's window and one before it. */
    record Time(Set<TestDatabase> in, String type, String window, String inside, String before) {}

    /** The expected values depend on the JVM's zone, which must be set first. */
    static List<Value> values() {
        ZoneId zone = ZoneId.systemDefault();
        LocalDate day = LocalDate.of(2024, 3, 1);
        LocalDateTime local = day.atTime(0, 9, 10, 123_000_000);
        Instant instant = local.atZone(zone).toInstant();
        Instant midnight = day.atStartOfDay(zone).toInstant();
        Object[] stamp = {
            local, instant, local.atZone(zone).toOffsetDateTime(), Date.from(instant), Timestamp.from(instant)
        };
        String stampJson = "\"2024-03-01T00:09:10.123\"";
        Instant utc = Instant.parse("2024-03-01T02:00:00Z");
        Object[] zoned = {utc, Date.from(utc), LocalDateTime.ofInstant(utc, zone)};
        BigInteger unsigned = new BigInteger("18446744073709551615");
        Object[] noTime = {LocalDate.class, LocalDateTime.class, Date.class};
        return List.of(
                new Value(ALL, "smallint", "1", "1", 1, 1L, true, "1"),
                new Value(ALL, "integer", "-2147483648", "-2147483648", Integer.MIN_VALUE),
                new Value(ALL, "bigint", "9007199254740993", "9007199254740993", 9007199254740993L, "9007199254740993"),
                new Value(
                        ALL,
                        "decimal(30, 2)",
                        "12345678901234567890.1",
                        "12345678901234567890.10",
                        new BigDecimal("12345678901234567890.10")),
                new Value(ALL, "decimal(5, 2)", "12", "12.00", 12, 12L, 12.0),
                new Value(ALL, "double precision", "0.1", "0.1", 0.1, new BigDecimal("0.1")),
                new Value(ALL, "float(20)", "1.5", "1.5", 1.5),
                new Value(ALL, "boolean", "true", "true", true, 1),
                new Value(ALL, "boolean", "false", "false", false, 0),
                new Value(ALL, "char(1)", "'Y'", "\"Y\"", "Y", true),
                new Value(ALL, "char(5)", "'0'", "\"0\"", "0", 0, false),
                new Value(ALL, "varchar(9)", "'茶 🙂'", "\"茶 🙂\"", "茶 🙂"),
                new Value(ALL, "varchar(9)", "''", "\"\"", "", Integer.class, Mood.class, LocalDate.class, Date.class),
                new Value(ALL, "varchar(30)", "'2024-03-01 00:09:10.123'", "\"2024-03-01 00:09:10.123\"", stamp),
                new Value(ALL, "text", "'[1, 2]'", "\"[1, 2]\"", "[1, 2]", List.of(1, 2)),
                new Value(
                        ALL,
                        "date",
                        "'2024-03-01'",
                        "\"2024-03-01\"",
                        day,
                        day.atStartOfDay(),
                        midnight,
                        Date.from(midnight),
                        java.sql.Date.valueOf(day),
                        Timestamp.from(midnight)),
                new Value(
                        ALL,
                        "date",
                        "'1900-01-01'",
                        "\"1900-01-01\"",
                        LocalDate.of(1900, 1, 1),
                        java.sql.Date.valueOf("1900-01-01")),
                new Value(
                        ALL,
                        "time(3)",
                        "'08:09:10.5'",
                        "\"08:09:10.5\"",
                        LocalTime.of(8, 9, 10, 500_000_000),
                        new java.sql.Time(
                                Timestamp.valueOf("1970-01-01 08:09:10.5").getTime())),
                new Value(ALL, "timestamp(3)", "'2024-03-01 00:09:10.123'", stampJson, stamp),
                new Value(MYSQLS, "datetime(3)", "'2024-03-01 00:09:10.123'", stampJson, stamp),
                new Value(
                        MYSQLS,
                        "datetime",
                        "'2024-03-10 02:30:00'",
                        "\"2024-03-10T02:30:00\"",
                        LocalDateTime.of(2024, 3, 10, 2, 30)),
                new Value(
                        STANDARD,
                        "timestamp with time zone",
                        "'2024-03-01 02:00:00+00'",
                        "\"2024-03-01T02:00:00Z\"",
                        zoned),
                new Value(
                        STANDARD,
                        "time with time zone",
                        "'08:09:10+02'",
                        "\"08:09:10+02:00\"",
                        OffsetTime.parse("08:09:10+02:00")),
                new Value(MYSQLS, "date", "'0000-00-00'", null, noTime),
                new Value(MYSQLS, "date", "'2024-00-00'", null, noTime),
                new Value(MYSQLS, "datetime", "'0000-00-00 00:00:00'", null, noTime),
                new Value(MYSQLS, "timestamp", "'0000-00-00 00:00:00'", null, noTime),
                new Value(MYSQLS, "time", "'100:30:00'", "\"100:30:00\"", Duration.parse("PT100H30M")),
                new Value(MYSQLS, "time", "'-00:30:00'", "\"-00:30:00\"", Duration.ofMinutes(-30)),
                new Value(MYSQLS, "year", "2024", "2024", 2024, Year.of(2024)),
                new Value(MYSQLS, "tinyint(1)", "2", "2", 2),
                new Value(MYSQLS, "tinyint(1)", "-2", "-2", -2),
                new Value(MYSQLS, "tinyint unsigned", "255", "255", 255),
                new Value(MYSQLS, "int unsigned", "4294967295", "4294967295", 4294967295L),
                new Value(MYSQLS, "bigint unsigned", unsigned.toString(), unsigned.toString(), unsigned),
                new Value(MYSQLS, "bit(1)", "1", "true", true, 1),
                new Value(MYSQLS, "bit(8)", "5", "\"BQ==\"", (Object) new byte[] {5}),
                new Value(PG, "bit(1)", "B'1'", "true", true),
                new Value(PG, "bit(3)", "B'101'", "\"101\"", "101"),
                new Value(
                        Set.of(H2, MYSQL, MARIADB),
                        "enum('sad', 'happy')",
                        "'happy'",
                        "\"happy\"",
                        "happy",
                        Mood.HAPPY),
                new Value(PG, "mood", "'happy'", "\"happy\"", "happy", Mood.HAPPY),
                new Value(MYSQLS, "set('a', 'b')", "'a,b'", "\"a,b\"", "a,b"),
                new Value(Set.of(H2, MYSQL, MARIADB), "blob", "x'0102'", "\"AQI=\"", (Object) new byte[] {1, 2}),
                new Value(PG, "bytea", "'\\x0102'", "\"AQI=\"", (Object) new byte[] {1, 2}),
                new Value(Set.of(H2, POSTGRESQL, MARIADB), "uuid", "'" + ID + "'", "\"" + ID + "\"", ID, ID.toString()),
                new Value(Set.of(H2, MYSQL, MARIADB), "binary(16)", ID_BYTES, "\"D4+tW9nLRp+hZXCGdyiVDg==\"", ID),
                new Value(Set.of(POSTGRESQL, MYSQL, MARIADB), "json", "'[1,2]'", "[1,2]", List.of(1, 2), "[1,2]"),
                new Value(Set.of(H2), "json", "json '[1,2]'", "[1,2]", List.of(1, 2), "[1,2]"),
                new Value(PG, "jsonb", "'{\"a\": 1}'", "{\"a\":1}", Map.of("a", 1), "{\"a\":1}"),
                new Value(STANDARD, "time array", "array[time '08:09:10']", "[\"08:09:10\"]", "[\"08:09:10\"]"),
                new Value(STANDARD, "boolean array", "array[true]", "[true]", "[true]"),
                new Value(STANDARD, "integer array", "array[1, 2]", "[1,2]", List.of(1, 2), "[1,2]"),
                new Value(PG, "citext", "'Java'", "\"Java\"", "Java"),
                new Value(PG, "inet", "'10.0.0.1'", "\"10.0.0.1\"", "10.0.0.1"),
                new Value(PG, "xml", "'<a/>'", "\"<a/>\"", "<a/>"),
                new Value(PG, "interval", "'90 minutes'", "\"01:30:00\"", "01:30:00", Duration.ofMinutes(90)),
                new Value(
                        PG, "interval", "'2 days -1.5 seconds'", "\"2 days -00:00:01.5\"", Duration.parse("P2DT-1.5S")),
                new Value(PG, "money", "12.5", "12.5", 12.5),
                new Value(PG, "money", "-1234.5", "-1234.50", new BigDecimal("-1234.50")),
                new Value(PG, "double precision", "'NaN'", "\"NaN\"", Double.NaN));
    }

    static List<Id> ids() {
        return List.of(
                new Id(ALL, "smallint", "7", "7"),
                new Id(ALL, "integer", "-7", "-7"),
                new Id(ALL, "bigint", "9007199254740993", "9007199254740993"),
                new Id(ALL, "decimal(20)", "18446744073709551615", "18446744073709551615"),
                new Id(MYSQLS, "bigint unsigned", "18446744073709551615", "18446744073709551615"),
                new Id(MYSQLS, "year", "2024", "2024"),
                new Id(ALL, "varchar(20)", "'茶-007'", "茶-007"),
                new Id(ALL, "char(8)", "'ab'", "ab"),
                new Id(ALL, "date", "'2024-03-01'", "2024-03-01"),
                new Id(Set.of(H2, POSTGRESQL, MARIADB), "uuid", "'" + ID + "'", ID.toString()),
                new Id(Set.of(H2, MYSQL, MARIADB), "binary(16)", ID_BYTES, ID.toString()),
                new Id(Set.of(H2, MYSQL, MARIADB), "enum('sad', 'happy')", "'happy'", "happy"),
                new Id(PG, "mood", "'happy'", "happy"),
                new Id(PG, "text", "'java'", "java"),
                new Id(PG, "citext", "'Java'", "Java"),
                new Id(PG, "inet", "'10.0.0.1'", "10.0.0.1"));
    }

    /** At 2024-03-01T12:00:00Z. The times that have no zone are in the JVM's. */
    static List<Time> times(Instant now) {
        Function<Integer, String> minutesAgo = minutes -> "'" + Timestamp.from(now.minusSeconds(60L * minutes)) + "'";
        String inside = minutesAgo.apply(10);
        String before = minutesAgo.apply(200);
        return List.of(
                new Time(ALL, "timestamp", "2h", inside, before),
                new Time(ALL, "timestamp(6)", "2h", inside, before),
                new Time(MYSQLS, "datetime", "2h", inside, before),
                new Time(
                        STANDARD,
                        "timestamp with time zone",
                        "2h",
                        "'2024-03-01 13:50:00+02'",
                        "'2024-03-01 10:40:00+02'"),
                new Time(ALL, "date", "day", "'2024-03-01'", "'2024-02-29'"),
                new Time(MYSQLS, "datetime", "all", inside, "'0000-00-00 00:00:00'"),
                new Time(MYSQLS, "date", "all", "'2024-03-01'", "'2024-00-00'"));
    }
}
