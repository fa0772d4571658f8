package io.github.rankcache.internal.job;

import io.github.rankcache.internal.concurrent.Backoff;
import io.github.rankcache.internal.concurrent.StopToken;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for a lease that someone else has: that of a lock, a job or a cache's key. Redis cannot tell us, so we ask. */
public final class LeaseWait {
    private static final Backoff RETRY = new Backoff(Duration.ofMillis(2), Duration.ofMillis(100));

    private LeaseWait() {}

    /** Tries at once, and then ever more slowly. Returns nothing if no attempt has succeeded within the patience. */
    public static <T> Optional<T> forGrant(Supplier<Optional<T>> attempt, Duration patience, StopToken token) {
        long began = System.nanoTime();
        // This conversion saturates, so a patience of centuries is as good as for ever.
        long nanos = TimeUnit.NANOSECONDS.convert(patience);
        for (int refusals = 1; ; refusals = Math.min(refusals + 1, 100)) {
            Optional<T> granted = attempt.get();
            long left = nanos - (System.nanoTime() - began);
            if (granted.isPresent() || left <= 0) {
                return granted;
            }
            token.pause(Duration.ofNanos(Math.min(left, RETRY.jittered(refusals).toNanos())));
        }
    }

    /** The same, for an attempt that keeps its own grant. */
    public static boolean until(BooleanSupplier attempt, Duration patience, StopToken token) {
        return forGrant(() -> attempt.getAsBoolean() ? Optional.of(true) : Optional.empty(), patience, token)
                .isPresent();
    }
}
