package io.github.rankcache.delay.internal;

import io.github.rankcache.internal.InvalidSettingException;
import java.time.Duration;

/**
 * How every queue runs its tasks: {@code rankcache.tasks.*}.
 *
 * @param backoff the pause after the first failure, which doubles with each further one
 * @param concurrency per queue and node
 * @param maxDead per queue
 */
public record TaskSettings(
        int maxAttempts, Duration backoff, Duration maxBackoff, int concurrency, int maxDead, Duration pollInterval) {
    public static final TaskSettings DEFAULTS =
            new TaskSettings(10, Duration.ofSeconds(1), Duration.ofHours(1), 4, 1_000, Duration.ofMillis(500));

    private static final String PREFIX = "rankcache.tasks.";

    public TaskSettings {
        requireBetween("max-attempts", maxAttempts, 1, 1_000_000);
        requireBetween("concurrency", concurrency, 1, 1_000);
        requireBetween("max-dead", maxDead, 0, 1_000_000);
        InvalidSettingException.requirePositive(PREFIX + "backoff", backoff);
        InvalidSettingException.requirePositive(PREFIX + "max-backoff", maxBackoff);
        InvalidSettingException.requirePositive(PREFIX + "poll-interval", pollInterval);
        if (backoff.compareTo(maxBackoff) > 0) {
            throw new InvalidSettingException(
                    PREFIX + "backoff",
                    backoff + " is longer than " + PREFIX + "max-backoff, which is " + maxBackoff + ".",
                    "Shorten the one or lengthen the other.");
        }
    }

    private static void requireBetween(String property, int value, int least, int most) {
        if (value < least || value > most) {
            throw new InvalidSettingException(
                    PREFIX + property, value + " is out of range.", "Use " + least + " to " + most + ".");
        }
    }

    /** Returns the pause between a failed attempt, counted from 1, and the next. */
    Duration pauseAfter(int attempt) {
        double doubled = Math.scalb((double) backoff.toMillis(), attempt - 1);
        return Duration.ofMillis(Math.min((long) doubled, maxBackoff.toMillis()));
    }
}
