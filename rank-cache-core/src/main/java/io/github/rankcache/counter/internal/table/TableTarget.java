package io.github.rankcache.counter.internal.table;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.counter.internal.layout.Claim;
import io.github.rankcache.counter.internal.layout.LedgerRow;
import io.github.rankcache.counter.internal.layout.Shards;
import io.github.rankcache.counter.internal.source.Ledger;
import io.github.rankcache.counter.internal.source.RowUpdates;
import io.github.rankcache.counter.internal.source.SyncTarget;
import io.github.rankcache.counter.internal.source.TableStore;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.SqlErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * Adds claims to a table, each in one short transaction that skips the rows which it cannot update. It locks the
 * shard's row in the ledger, updates the rows, stores a skip list in Redis if it left any out, and advances the ledger.
 * A transaction that fails is tried again with half of its ids, until it succeeds or the row at fault is alone.
 */
public final class TableTarget implements SyncTarget {

    /** How long the host's rows stay locked while we wait for Redis. */
    private static final Duration SKIP_LIST_WAIT = Duration.ofMillis(60);

    /** A plain update that meets a lock is wasted, and is an error in the server's log. So it rests for a while. */
    private static final Duration LOCK_FIRST_FOR = Duration.ofMinutes(1);

    private final TableStore store;
    private final TableWriter writer;
    private final Ledger ledger;
    private final Shards shards;
    private final BatchSize batchSize = new BatchSize();

    private volatile Deadline nextPlainUpdate = Deadline.after(Duration.ZERO);

    public TableTarget(TableStore store, TableWriter writer, Ledger ledger, Shards shards) {
        this.store = store;
        this.writer = writer;
        this.ledger = ledger;
        this.shards = shards;
    }

    @Override
    public void prepare(StopToken token) {
        writer.prepare(token);
    }

    /** MariaDB turns a list of 1,000 values into a join, which would wait for rows that we have not locked. */
    @Override
    public int batchSize() {
        return Math.min(batchSize.rows(), store.table().dialect() == Dialect.POSTGRESQL ? Integer.MAX_VALUE : 500);
    }

    @Override
    public Outcome add(Claim claim, StopToken token) {
        return new Attempts(claim).run(token);
    }

    /** Rolls a transaction back, and says why. */
    private static final class Rollback extends RuntimeException {

        private static final long serialVersionUID = 1L;

        enum Reason {
            UPDATE_FAILED,
            REDIS_IS_SLOW,
            OVERTAKEN
        }

        final Reason reason;

        Rollback(Reason reason, @Nullable DataAccessException cause) {
            super(null, cause, false, false);
            this.reason = reason;
        }
    }

    /** The transactions for one claim, of which at most one commits. */
    private final class Attempts {

        private final Claim claim;
        private final Set<String> incomparable = new HashSet<>();
        private final Map<Set<String>, CompletableFuture<Long>> skipLists = new HashMap<>();

        // Each id of the claim is in one of these four.
        private List<String> ids;
        private final Set<String> locked = new HashSet<>();
        private final Map<String, DataAccessException> failed = new HashMap<>();
        private final List<List<String>> untried = new ArrayList<>();

        private boolean triedAgain;

        Attempts(Claim claim) {
            this.claim = claim;
            this.ids = List.copyOf(claim.amounts().keySet());
            keepFirst(batchSize());
        }

        Outcome run(StopToken token) {
            while (true) {
                token.checkpoint();
                boolean plain = writer.abilities().plainUpdate() && nextPlainUpdate.hasPassed();
                try {
                    return writer.inTransaction(token, plain, () -> addAndAdvance(plain));
                } catch (DataAccessException e) {
                    if (!plain || !SqlErrors.isLocked(e)) {
                        throw e;
                    }
                    nextPlainUpdate = Deadline.after(LOCK_FIRST_FOR);
                } catch (Rollback rollback) {
                    switch (rollback.reason) {
                        case UPDATE_FAILED -> narrow((DataAccessException) requireNonNull(rollback.getCause()), token);
                        // The next transaction needs no answer from Redis, unless it skips further rows.
                        case REDIS_IS_SLOW -> skipLists.values().forEach(Futures::join);
                        case OVERTAKEN -> {
                            return NotTaken.OUT_OF_TURN;
                        }
                    }
                }
            }
        }

        private Outcome addAndAdvance(boolean plain) {
            long began = System.nanoTime();
            // This lock only keeps a second node from doing the same work in vain, and from finding our rows locked.
            LedgerRow row =
                    ledger.lock(claim.shard(), writer.abilities().skipsLocked()).orElse(null);
            long roundTrip = System.nanoTime() - began;
            if (row == null || row.token() != claim.previous()) {
                return row == null ? NotTaken.BUSY : NotTaken.OUT_OF_TURN;
            }
            TableWriter.Result result;
            try {
                result = writer.add(claim, ids, incomparable, plain);
            } catch (DataAccessException e) {
                throw plain && SqlErrors.isLocked(e) ? e : new Rollback(Rollback.Reason.UPDATE_FAILED, e);
            }
            batchSize.observe(ids.size(), System.nanoTime() - began - roundTrip, roundTrip);
            locked.addAll(result.locked());
            failed.putAll(result.refused());
            ids = ids.stream()
                    .filter(id -> !locked.contains(id) && !failed.containsKey(id))
                    .toList();
            long batch = ids.size() == claim.amounts().size() ? claim.token() : storeSkipList();
            if (!ledger.advance(claim, batch)) {
                throw new Rollback(Rollback.Reason.OVERTAKEN, null);
            }
            return new Taken(batch, result.withoutRow(), locked, failed, untried);
        }

        private long storeSkipList() {
            Set<String> skipped = new HashSet<>(claim.amounts().keySet());
            ids.forEach(skipped::remove);
            CompletableFuture<Long> stored = skipLists.computeIfAbsent(skipped, list -> shards.skip(claim, list));
            if (!Deadline.after(SKIP_LIST_WAIT).awaitQuietly(stored)) {
                throw new Rollback(Rollback.Reason.REDIS_IS_SLOW, null);
            }
            return Futures.join(stored);
        }

        /** Finds out whether the database, a malformed id or a row made an update fail, and tries less. */
        private void narrow(DataAccessException failure, StopToken token) {
            writer.checkWritable(token);
            if (SqlErrors.isBadValue(failure) && incomparable.addAll(store.incomparable(ids))) {
                return;
            }
            if (ids.size() > 1) {
                keepFirst(ids.size() / 2);
            } else if (failure instanceof RowUpdates.CancelledException && !triedAgain) {
                // The server may only have been slow for a moment.
                triedAgain = true;
            } else {
                failed.put(ids.stream().findFirst().orElseThrow(() -> failure), failure);
                ids = List.of();
            }
        }

        private void keepFirst(int count) {
            if (ids.size() > count) {
                untried.add(ids.subList(count, ids.size()));
                ids = ids.subList(0, count);
            }
        }
    }
}
