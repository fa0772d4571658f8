package io.github.rankcache.delay.internal;

import io.github.rankcache.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * One write to a task, on its way to Redis.
 *
 * @param text the payload to schedule, or the claim whose attempt has ended
 * @param due when the task may run; a deadline, so that time spent in the buffer counts towards the delay
 * @param wasWaiting completed when Redis has applied it; has a meaning only for a cancellation
 */
record TaskChange(Kind kind, String id, String text, Deadline due, CompletableFuture<Boolean> wasWaiting) {
    /** By these names {@code change-tasks.lua} knows them. */
    enum Kind {
        SCHEDULE,
        CANCEL,
        COMPLETE,
        RETRY,
        GIVE_UP
    }

    static TaskChange of(Kind kind, String id, String text, Duration delay) {
        return new TaskChange(kind, id, text, Deadline.after(delay), new CompletableFuture<>());
    }

    /** Rounded up, so that nothing runs early. Negative when overdue, so that overdue tasks keep their order. */
    long millisUntilDue() {
        return -Math.floorDiv(-due.remainingNanos(), 1_000_000L);
    }
}
