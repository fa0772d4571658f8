package io.github.rankcache.lock.internal;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.job.LeaseWait;
import io.github.rankcache.internal.job.Leases;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import java.time.Duration;
import java.util.Optional;
import org.springframework.util.Assert;

/** Locks are the node's {@link Leases} named {@code lock:<name>}. They have no keys or threads of their own. */
public final class Locks implements LockService {
    private final Leases leases;

    public Locks(Leases leases) {
        this.leases = leases;
    }

    @Override
    public Optional<Lease> tryLock(String name, Duration wait) {
        String lease = "lock:" + Ids.text(name, "lock name");
        Assert.isTrue(wait != null && !wait.isNegative(), () -> "The wait is " + wait + ". Use zero or more.");
        return LeaseWait.forGrant(() -> leases.tryAcquire(lease), wait, StopToken.NEVER)
                .map(Granted::new);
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
