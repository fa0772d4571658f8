package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.rank.internal.layout.Generation;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;

/**
 * The time before which events have been committed, and their {@code add} calls have reached Redis. It is what the
 * clock showed a moment ago, so that it also reaches the present on a clock that a test has stopped.
 */
final class SettledTime {

    private final Clock clock;
    private final long ageNanos;
    private final Deque<Reading> readings = new ArrayDeque<>();

    private record Reading(long nanoTime, long second) {}

    SettledTime(Clock clock, Duration lag) {
        this.clock = clock;
        this.ageNanos = lag.isZero() ? 0 : lag.plusSeconds(1).toNanos();
    }

    /** Returns the epoch second, unless the clock has only just been started or set. Call it about once a second. */
    synchronized OptionalLong read() {
        Reading now = new Reading(System.nanoTime(), clock.instant().getEpochSecond());
        readings.add(now);
        Reading settled = null;
        while (!readings.isEmpty() && now.nanoTime() - readings.element().nanoTime() >= ageNanos) {
            settled = readings.remove();
        }
        if (settled == null) {
            return OptionalLong.empty();
        }
        readings.push(settled);
        return Math.abs(now.second() - settled.second()) < Generation.CLOCK_TOLERANCE_SECONDS
                ? OptionalLong.of(settled.second() + 1)
                : OptionalLong.empty();
    }
}
