package io.github.rankcache.lock;

import io.github.rankcache.RankCacheException;
import java.time.Duration;
import java.util.Optional;

/**
 * Named locks that one holder at a time has, across all nodes of a namespace. Thread-safe.
 *
 * <pre>{@code
 * locks.tryLock("nightly-report", Duration.ZERO).ifPresent(lease -> {
 *     try (lease) {
 *         reports.write(lease.token());
 *     }
 * });
 * }</pre>
 *
 * <p>Locks are neither reentrant nor fair, and take no part in transactions: take the lock first, and begin the
 * transaction inside it.
 */
public interface LockService {
    /**
     * Takes a lock, waiting for its holder to let go if need be.
     *
     * @param name any text of 1 to 512 characters
     * @param wait how long to keep trying; zero tries once
     * @return the lease, which the caller must close, or empty if the lock stayed taken
     * @throws IllegalArgumentException if the name is empty or too long, or the wait is negative
     * @throws RankCacheException if Redis cannot be asked, or the thread is interrupted while it waits; the thread then
     *     keeps its interrupt status
     */
    Optional<Lease> tryLock(String name, Duration wait);
}
