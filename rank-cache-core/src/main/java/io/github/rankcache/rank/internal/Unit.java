package io.github.rankcache.rank.internal;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.stream.Stream;

/**
 * The size of a time bucket. Days follow the zone; hours and minutes count from the epoch, so daylight saving never
 * repeats one.
 */
enum Unit {
    MINUTE('m', 60),
    HOUR('h', 3600),
    DAY('d', 86_400);

    final char letter;
    final long seconds;

    Unit(char letter, long seconds) {
        this.letter = letter;
        this.seconds = seconds;
    }

    static Unit of(char letter) {
        return Stream.of(values())
                .filter(unit -> unit.letter == letter)
                .findFirst()
                .orElseThrow();
    }

    /** Returns the number of the bucket that holds an epoch second. */
    long index(long second, ZoneId zone) {
        return this == DAY
                ? LocalDate.ofInstant(Instant.ofEpochSecond(second), zone).toEpochDay()
                : Math.floorDiv(second, seconds);
    }

    /** Returns the epoch second at which a bucket begins. */
    long start(long index, ZoneId zone) {
        return this == DAY ? LocalDate.ofEpochDay(index).atStartOfDay(zone).toEpochSecond() : index * seconds;
    }
}
