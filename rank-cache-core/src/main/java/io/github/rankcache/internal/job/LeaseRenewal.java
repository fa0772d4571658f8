package io.github.rankcache.internal.job;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Renews the lease of a lock, a job or running tasks three times per {@code lease-time}, and more often while that
 * fails. It runs on the timer and not as a job, since jobs end at shutdown while holders are still finishing.
 */
public final class LeaseRenewal {
    private final Timer timer;
    private final Duration leaseTime;
    private final Supplier<CompletableFuture<?>> renew;

    // Guarded by this.
    private Runnable cancel = () -> {};
    private boolean stopped;

    /** {@code renew} must not block. */
    public LeaseRenewal(Timer timer, Duration leaseTime, Supplier<CompletableFuture<?>> renew) {
        this.timer = timer;
        this.leaseTime = leaseTime;
        this.renew = renew;
    }

    public void start() {
        renewAfter(leaseTime.dividedBy(3));
    }

    /** Stops for good. */
    public synchronized void stop() {
        stopped = true;
        cancel.run();
    }

    private synchronized void renewAfter(Duration delay) {
        if (!stopped) {
            cancel = timer.after(
                    delay,
                    () -> Futures.whenDone(
                            renew.get(), renewed -> start(), failure -> renewAfter(leaseTime.dividedBy(20))));
        }
    }
}
