package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Answers for the keys that Redis lacks, loading each once for all nodes. */
final class Misses {
    private static final Log log = LogFactory.getLog(Misses.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(50);

    private final Rows rows;
    private final ValueReader reader;
    private final KeyLeases leases;
    private final LoadQueue queue;
    private final Duration patience;

    Misses(Rows rows, ValueReader reader, KeyLeases leases, LoadQueue queue, Duration patience) {
        this.rows = rows;
        this.reader = reader;
        this.leases = leases;
        this.queue = queue;
        this.patience = patience;
    }

    /**
     * Returns the values of those keys that have one. Waiting callers ask Redis, even where the loader is a thread next
     * to them: only Redis knows whether its lease still stands, and so whether its answer is recent enough.
     */
    Map<Target, Value> resolve(List<Target> missed) {
        Map<Target, Value> found = new HashMap<>();
        boolean tainted = rows.readsAreTainted();
        Deadline deadline = Deadline.after(patience);
        List<Target> open = missed;
        for (Duration pause = FIRST_PAUSE;
                !deadline.hasPassed();
                pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE))) {
            KeyLeases.Claims claims;
            try {
                claims = tainted ? leases.peek(open) : leases.claim(open);
                open = new ArrayList<>(readAgain(claims.present(), found));
            } catch (RankCacheException e) {
                log.debug("Could not claim missed keys", e);
                break;
            }
            open.addAll(claims.busy());
            if (!claims.granted().isEmpty()) {
                put(
                        found,
                        claims.granted().stream().map(KeyLeases.Grant::target).toList(),
                        load(claims.granted()));
            }
            if (open.isEmpty()) {
                return found;
            }
            if (tainted) {
                put(found, open, rows.load(open));
                queue.addAfterTransaction(open);
                return found;
            }
            sleep(pause);
        }
        put(found, open, rows.fallBack(open));
        return found;
    }

    /** Returns the keys that have gone again. */
    private List<Target> readAgain(List<Target> present, Map<Target, Value> found) {
        if (!present.isEmpty()) {
            put(found, present, reader.read(present));
        }
        return present.stream().filter(target -> !found.containsKey(target)).toList();
    }

    private List<Value> load(List<KeyLeases.Grant> grants) {
        List<Value> values = leases.loadOrRelease(grants, rows);
        try {
            leases.store(grants, values);
        } catch (RankCacheException e) {
            log.debug("Could not store loaded keys", e);
        }
        return values;
    }

    private static void put(Map<Target, Value> found, List<Target> targets, List<Value> values) {
        for (int i = 0; i < targets.size(); i++) {
            if (!values.get(i).isNone()) {
                found.put(targets.get(i), values.get(i));
            }
        }
    }

    private static void sleep(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RankCacheException("Interrupted while waiting for a key to load", e);
        }
    }
}
