package io.github.rankcache.lock.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Leases;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.springframework.util.Assert;

/** Locks are the node's {@link Leases} named {@code lock:<name>}. They have no keys or threads of their own. */
public final class Locks implements LockService {
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

    private final Leases leases;

    public Locks(Node node) {
        this.leases = node.leases();
    }

    @Override
    public Optional<Lease> tryLock(String name, Duration wait) {
        String lease = "lock:" + Ids.text(name, "lock name");
        Assert.isTrue(wait != null && !wait.isNegative(), () -> "The wait is " + wait + ". Use zero or more.");
        long began = System.nanoTime();
        long patience = TimeUnit.NANOSECONDS.convert(wait);
        for (long pause = FIRST_PAUSE; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
            Optional<Lease> granted = leases.tryAcquire(lease).map(Granted::new);
            long left = patience - (System.nanoTime() - began);
            if (granted.isPresent() || left <= 0) {
                return granted;
            }
            try {
                // Random pauses keep waiters from asking in step.
                TimeUnit.NANOSECONDS.sleep(
                        Math.min(left, ThreadLocalRandom.current().nextLong(pause / 2, pause)));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RankCacheException("Interrupted while waiting for the lock " + Names.quote(name), e);
            }
        }
    }

    private record Granted(Leases.Held held) implements Lease {
        @Override
        public long token() {
            return held.token();
        }

        @Override
        public boolean isHeld() {
            return held.isHeld();
        }

        @Override
        public void close() {
            held.close();
        }
    }
}
