package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Jobs;
import io.github.rankcache.internal.redis.Redis;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Loads keys on a thread that is in no transaction: those missed inside one, and those refreshed by one. It is only a
 * head start, since a reader would load them too, so keys are dropped when it is full or they keep failing.
 */
final class LoadQueue {
    private static final int CAPACITY = 100_000;
    private static final int BATCH = 100;
    private static final int ATTEMPTS = 5;
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final Rows rows;
    private final KeyLeases leases;
    private final Map<Target, Integer> failuresByKey = new LinkedHashMap<>();
    private volatile Runnable wake = () -> {};

    LoadQueue(Rows rows, KeyLeases leases) {
        this.rows = rows;
        this.leases = leases;
    }

    void start(Jobs jobs, String cache) {
        wake = jobs.every("Loading keys of cache " + cache, RETRY_PAUSE, () -> drain(jobs::checkRunning))::wake;
    }

    void add(List<Target> targets) {
        targets.forEach(target -> put(target, 0));
        wake.run();
    }

    /** Adds keys once this thread's transaction has ended, either way. */
    void addAfterTransaction(List<Target> targets) {
        if (!AfterCommit.inTransaction()) {
            add(targets);
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                add(targets);
            }
        });
    }

    /** Loads what is queued, and calls {@code check}, which may throw, before each batch. */
    void drain(Runnable check) {
        while (true) {
            check.run();
            Map<Target, Integer> batch = take();
            if (batch.isEmpty()) {
                return;
            }
            try {
                List<KeyLeases.Grant> grants =
                        leases.claim(List.copyOf(batch.keySet())).granted();
                if (!grants.isEmpty()) {
                    leases.store(grants, leases.loadOrRelease(grants, rows));
                }
            } catch (RankCacheException e) {
                batch.forEach((target, failures) -> put(target, Redis.isOutage(e) ? failures : failures + 1));
                throw e;
            }
        }
    }

    private synchronized void put(Target target, int failures) {
        if (failures < ATTEMPTS && failuresByKey.size() < CAPACITY) {
            failuresByKey.merge(target, failures, Math::min);
        }
    }

    private synchronized Map<Target, Integer> take() {
        Map<Target, Integer> batch = new LinkedHashMap<>();
        failuresByKey.entrySet().stream().limit(BATCH).forEach(entry -> batch.put(entry.getKey(), entry.getValue()));
        batch.keySet().forEach(failuresByKey::remove);
        return batch;
    }
}
