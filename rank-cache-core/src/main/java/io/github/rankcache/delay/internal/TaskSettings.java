package io.github.rankcache.delay.internal;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.internal.concurrent.Backoff;
import io.github.rankcache.internal.settings.InvalidSettingException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How every queue runs its tasks: {@code rankcache.tasks.*}.
 *
 * @param backoff the pause after the first failure, which doubles with each further one
 * @param concurrency per queue and node
 * @param maxDead per queue
 */
public record TaskSettings(
        int maxAttempts, Duration backoff, Duration maxBackoff, int concurrency, int maxDead, Duration pollInterval) {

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

    /** Fills in the default for each null. */
    public static TaskSettings withDefaults(
            @Nullable Integer maxAttempts,
            @Nullable Duration backoff,
            @Nullable Duration maxBackoff,
            @Nullable Integer concurrency,
            @Nullable Integer maxDead,
            @Nullable Duration pollInterval) {
        return new TaskSettings(
                requireNonNullElse(maxAttempts, 10),
                requireNonNullElse(backoff, Duration.ofSeconds(1)),
                requireNonNullElse(maxBackoff, Duration.ofHours(1)),
                requireNonNullElse(concurrency, 4),
                requireNonNullElse(maxDead, 1_000),
                requireNonNullElse(pollInterval, Duration.ofMillis(500)));
    }

    private static void requireBetween(String property, int value, int least, int most) {
        if (value < least || value > most) {
            throw new InvalidSettingException(
                    PREFIX + property, value + " is out of range.", "Use " + least + " to " + most + ".");
        }
    }

    Backoff retries() {
        return new Backoff(backoff, maxBackoff);
    }
}
