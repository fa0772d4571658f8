package io.github.rankcache.counter.internal.sync;

import io.github.rankcache.counter.internal.layout.LedgerMatch;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.metrics.CounterMetrics;
import io.github.rankcache.counter.internal.metrics.CounterMetrics.Write;
import io.github.rankcache.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Counts the views that are lost when Redis or the ledger goes back in time, and logs that once for all shards. */
final class Losses {

    private static final Log log = LogFactory.getLog(Losses.class);

    /** A node finds its lost writes shard by shard, as it writes to each again. */
    private static final Duration ONE_INCIDENT = Duration.ofMinutes(1);

    private final String counter;
    private final CounterMetrics metrics;
    private @Nullable String wentBack;
    private long givenUp;
    private Deadline quietUntil = Deadline.after(Duration.ZERO);

    Losses(String counter, CounterMetrics metrics) {
        this.counter = counter;
        this.metrics = metrics;
    }

    synchronized void gaveUp(long sum, LedgerMatch match) {
        // What waits in a Redis that is behind is what the syncs that it missed have taken.
        if (match != LedgerMatch.REDIS_BEHIND) {
            metrics.inDoubt.add(Math.abs(sum));
        }
        givenUp += sum;
        wentBack = match == LedgerMatch.SQL_BEHIND ? "rankcache_sync" : "Redis";
    }

    /** Counts those of the writes that no sync had taken, given all shards once they are linked to the ledger again. */
    synchronized void count(List<Write> forgotten, List<Shards.Status> shards) {
        for (Write write : forgotten) {
            if (metrics.forgotten.remove(write)
                    && write.time() > shards.get(write.shard()).inSqlUntil()) {
                metrics.inDoubt.add(Math.abs(write.views()));
            }
        }
        if (wentBack == null && quietUntil.hasPassed()) {
            wentBack = "Redis";
        }
    }

    synchronized void report() {
        if (wentBack != null) {
            log.warn("Counter " + counter + " found that " + wentBack + " has gone back in time"
                    + (givenUp == 0 ? "" : ", and gave up " + givenUp + " views that SQL may already have")
                    + ". The meter rankcache.views.dropped counts the views that were lost.");
            wentBack = null;
            givenUp = 0;
            quietUntil = Deadline.after(ONE_INCIDENT);
        }
    }
}
