package io.github.rankcache.internal.write;

import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.FailureLog;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells the meters and the log how the batches of one board, counter, cache or queue fare. A counter has a writer for
 * each shard, and works only when they all do.
 */
public final class FlushStatus {
    private final Activity flushes;
    private final FailureLog log;
    private final Set<Object> failingWriters = ConcurrentHashMap.newKeySet();

    /** {@code work} is the start of a sentence: "Writing to board hot-posts". */
    public FlushStatus(String work, Activity flushes) {
        this.flushes = flushes;
        this.log = new FailureLog(work);
    }

    Activity flushes() {
        return flushes;
    }

    void succeeded(Object writer, long beganNanos) {
        failingWriters.remove(writer);
        if (failingWriters.isEmpty()) {
            flushes.succeeded(beganNanos);
            log.succeeded();
        }
    }

    void failed(Object writer, Throwable failure) {
        failingWriters.add(writer);
        flushes.failed(failure);
        log.failed(failure);
    }
}
