package io.github.rankcache.internal.write;

import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.FailureLog;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;

/**
 * Tells the meters and the log how the batches of one board, counter, cache or queue fare. A counter has a writer for
 * each shard, and works only when they all do.
 */
public final class FlushStatus {
    private final Activity flushes;
    private final String work;
    private final FailureLog log;
    private volatile Deadline nextLossLogged = Deadline.after(Duration.ZERO);
    private final Set<Object> failingWriters = ConcurrentHashMap.newKeySet();

    /** {@code work} is the start of a sentence: "Writing to board hot-posts". */
    public FlushStatus(String work, Activity flushes) {
        this.flushes = flushes;
        this.work = work;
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

    void lost(Throwable failure) {
        flushes.failed(failure);
        if (nextLossLogged.hasPassed()) {
            nextLossLogged = Deadline.after(Duration.ofMinutes(1));
            LogFactory.getLog(FlushStatus.class)
                    .error(work + " failed for good, so writes are lost: " + failure.getMessage(), failure);
        }
    }
}
