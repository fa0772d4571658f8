package io.github.rankcache.rank.internal.rebuild;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.job.ExclusiveJob;
import io.github.rankcache.internal.job.JobRun;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.job.StateWatcher;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.layout.Layout;
import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import io.github.rankcache.rank.internal.layout.LayoutStore;
import io.github.rankcache.rank.internal.layout.ScriptCall;
import io.github.rankcache.rank.internal.source.HiddenQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Reads a board's {@code hidden-query} into Redis, on one node at a time: at start-up, after Redis has lost the board,
 * and for each rebuild. It hides the ids that the query gives, and then shows those that only an earlier read gave.
 */
public final class HiddenLoader {
    private static final Script BEGIN = Script.load(HiddenLoader.class, "begin-hidden-read.lua");
    private static final Script MARK = Script.load(HiddenLoader.class, "mark-hidden.lua");
    private static final Script PRUNE = Script.load(HiddenLoader.class, "prune-hidden.lua");
    private static final int IDS_AT_ONCE = 200;
    private static final Duration IDLE_INTERVAL = Duration.ofHours(1);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(10);

    private final Redis redis;
    private final LayoutStore layouts;
    private final HiddenQuery query;
    private final ExclusiveJob job;
    private volatile boolean readSinceStart;

    public HiddenLoader(
            String board,
            Jobs jobs,
            String lease,
            Activity reads,
            Redis redis,
            LayoutStore layouts,
            HiddenQuery query) {
        this.redis = redis;
        this.layouts = layouts;
        this.query = query;
        this.job = jobs.exclusive("Reading the hidden-query of board " + board, lease, reads, this::step);
    }

    /** Makes the next run read the query, unless a rebuild does so first. */
    public void expectStart() {
        readSinceStart = false;
    }

    /** Starts the job. The result is that of its first run. */
    public CompletableFuture<Void> start(StateWatcher watcher) {
        watcher.everySecond(() -> {
            LayoutSnapshot known = layouts.lastSeen();
            if (known != null && layouts.awaitsHiddenQuery(known.layout())) {
                job.wake();
            }
        });
        return job.start(IDLE_INTERVAL, LONGEST_BACKOFF);
    }

    void check(StopToken stop) {
        query.check(stop);
    }

    /** Reads the query for a rebuild, and waits for that. */
    void readNow(StopToken rebuild) {
        CompletableFuture<Boolean> read = job.submit(this::read);
        while (!Deadline.after(Duration.ofMillis(50)).awaitQuietly(read)) {
            rebuild.checkpoint();
        }
        Futures.join(read);
    }

    private boolean step(JobRun run) {
        if (!readSinceStart) {
            query.check(run);
            return read(run);
        }
        return run.tryLeaseIf(
                        () -> layouts.awaitsHiddenQuery(layouts.refreshNow().layout()))
                && read(run);
    }

    private boolean read(JobRun run) {
        layouts.refreshNow();
        run.awaitLease();
        String name = Generation.randomId();
        List<String> ids = new ArrayList<>();
        query.read(run, () -> call(run, BEGIN, Map.of("read", name), List.of()), id -> {
            ids.add(id);
            if (ids.size() == IDS_AT_ONCE) {
                mark(run, name, ids);
            }
        });
        mark(run, name, ids);
        prune(run, name);
        readSinceStart = true;
        return true;
    }

    private void mark(StopToken stop, String name, List<String> ids) {
        call(stop, MARK, Map.of("read", name), ids);
        ids.clear();
    }

    private void prune(StopToken stop, String name) {
        String cursor = "0";
        do {
            cursor = call(stop, PRUNE, Map.of("read", name, "cursor", cursor), List.of())
                    .text(1);
        } while (!cursor.equals("0"));
        layouts.update(stored -> stored.layout().withHiding(Layout.Hiding.ON));
    }

    private Reply call(StopToken stop, Script script, Map<String, ?> arguments, List<String> ids) {
        stop.checkpoint();
        Reply reply = Futures.join(layouts.run(snapshot -> {
            ScriptCall call = layouts.call(script, snapshot);
            call.append(ids);
            return redis.submit(call.with(arguments));
        }));
        if (reply.text(0).equals("superseded")) {
            throw new RankCacheException("The read of hidden-query was superseded by another, or Redis lost it");
        }
        return reply;
    }
}
