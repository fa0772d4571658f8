package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The commands that wait for a reply. It times them out, since the driver's own timeout belongs to the host. */
final class InFlight {
    private final Duration timeout;
    private final Duration checkInterval;
    private final Timer timer;
    private final Set<Sent> commands = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean checkScheduled = new AtomicBoolean();

    private record Sent(CompletableFuture<Reply> reply, long nanoTime) {}

    InFlight(Duration timeout, Timer timer) {
        this.timeout = timeout;
        this.checkInterval = timeout.dividedBy(20);
        this.timer = timer;
    }

    /** Returns a future for one command's reply, which fails within the timeout unless it is completed. */
    CompletableFuture<Reply> expectReply() {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        Sent sent = new Sent(reply, System.nanoTime());
        commands.add(sent);
        Futures.whenDone(reply, value -> commands.remove(sent), failure -> commands.remove(sent));
        scheduleCheck();
        return reply;
    }

    void failAll(Throwable failure) {
        commands.forEach(sent -> sent.reply().completeExceptionally(failure));
    }

    /** One periodic check serves all commands. A timer task for each would wake the timer thread on every call. */
    private void scheduleCheck() {
        if (!checkScheduled.get() && checkScheduled.compareAndSet(false, true)) {
            timer.after(checkInterval, this::timeOutOverdue);
        }
    }

    private void timeOutOverdue() {
        checkScheduled.set(false);
        long overdue = System.nanoTime() - timeout.minus(checkInterval).toNanos();
        commands.forEach(sent -> {
            if (sent.nanoTime() - overdue <= 0) {
                sent.reply()
                        .completeExceptionally(new TimeoutException("no answer within " + timeout.toMillis() + " ms"));
            }
        });
        if (!commands.isEmpty()) {
            scheduleCheck();
        }
    }
}
