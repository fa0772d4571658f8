package io.github.rankcache.counter.internal.sync;

import static java.util.stream.Collectors.joining;

import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.metrics.CounterMetrics;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.sql.SqlErrors;
import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** The rows whose amounts stay in Redis because they are locked or refuse their update. It logs each of them once. */
public final class SkippedRows {

    private static final Log log = LogFactory.getLog(SkippedRows.class);

    private static final int MAX_ROWS = 10_000;
    private static final int MAX_NAMED = 10;

    private final String counter;
    private final Duration lockPatience;
    private final CounterMetrics metrics;
    private final Map<String, Row> rows = new ConcurrentHashMap<>();

    /**
     * One row.
     *
     * @param refusal the database's error, or null if the row is only locked
     * @param failed whether a statement that includes the row fails, instead of skipping it
     */
    private record Row(@Nullable String refusal, boolean failed, Deadline worthLogging, AtomicBoolean logged) {}

    /** A locked row is logged once it has been locked for {@code lockPatience}. */
    public SkippedRows(String counter, Duration lockPatience, CounterMetrics metrics) {
        this.counter = counter;
        this.lockPatience = lockPatience;
        this.metrics = metrics;
    }

    /** Notes a row that was locked, or else had the given failure. Returns false if too many are noted already. */
    boolean add(String id, @Nullable DataAccessException failure) {
        Row old = rows.get(id);
        if (old == null && rows.size() >= MAX_ROWS) {
            return false;
        }
        String refusal = failure == null || SqlErrors.isLocked(failure) ? null : SqlErrors.reason(failure);
        if (old == null || (refusal != null && old.refusal() == null)) {
            Deadline worthLogging = Deadline.after(refusal == null ? lockPatience : Duration.ZERO);
            rows.put(id, new Row(refusal, failure != null, worthLogging, new AtomicBoolean()));
        } else {
            rows.put(id, new Row(refusal, failure != null, old.worthLogging(), old.logged()));
        }
        return true;
    }

    boolean hasFailed(String id) {
        Row row = rows.get(id);
        return row != null && row.failed();
    }

    /** Forgets the rows of a shard, except those that are still skipped. */
    void keepOnly(Shard shard, Set<String> stillSkipped) {
        rows.keySet().removeIf(id -> CounterKeys.shardNumber(id) == shard.number() && !stillSkipped.contains(id));
    }

    /** Updates the meters, and logs the rows that have not been logged yet. */
    void report() {
        metrics.heldRows = rows.size();
        metrics.refusedRows = describe(row -> row.refusal() != null);
        String news =
                describe(row -> row.worthLogging().hasPassed() && !row.logged().getAndSet(true));
        if (news != null) {
            log.warn(
                    "Counter " + counter + " keeps the views of some rows in Redis until they can be updated: " + news);
        }
    }

    private @Nullable String describe(Predicate<Row> which) {
        List<Map.Entry<String, Row>> found = rows.entrySet().stream()
                .filter(row -> which.test(row.getValue()))
                .toList();
        if (found.isEmpty()) {
            return null;
        }
        String named = found.stream()
                .limit(MAX_NAMED)
                .map(row -> "id " + Text.quote(row.getKey())
                        + (row.getValue().refusal() == null
                                ? " is locked by another transaction"
                                : " refuses its update: "
                                        + Text.quote(row.getValue().refusal())))
                .collect(joining("; "));
        return named + (found.size() > MAX_NAMED ? "; and " + (found.size() - MAX_NAMED) + " more" : "");
    }
}
