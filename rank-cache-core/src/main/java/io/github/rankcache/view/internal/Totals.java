package io.github.rankcache.view.internal;

import static java.util.stream.Collectors.groupingBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.view.internal.Keys.Shard;
import io.github.rankcache.view.internal.Store.Stored;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Works out counts that Redis has not cached, and caches them. A stored total is joined with the unsynced views only if
 * Redis can tell which batches it includes; if a sync came between, it is read again.
 */
final class Totals {
    private static final Log log = LogFactory.getLog(Totals.class);
    private static final Script FILL = Script.load(Totals.class, "fill-totals.lua");
    private static final String NO_ROW = "-";
    private static final int MAX_ATTEMPTS = 20;

    /** How long a change that someone else makes to a stored total can go unseen; less up to a fifth, at random. */
    private static final long TOTAL_TTL_MILLIS = 60_000;

    private static final long NO_ROW_TTL_MILLIS = 5_000;

    private final Setup setup;
    private final Node node;
    private final Store store;
    private final Runnable onRedisBehind;
    private volatile @Nullable Overdue overdue;

    /** A read that outlasted its caller. Until it ends, or for a while, others would only wait as well. */
    private record Overdue(CompletableFuture<Stored> read, Deadline forgotten) {}

    /** Stored totals, and whether they may be cached. */
    private record Read(Stored stored, boolean keepTotals, boolean keepAbsences) {}

    Totals(Setup setup, Store store, Runnable onRedisBehind) {
        this.setup = setup;
        this.node = setup.node();
        this.store = store;
        this.onRedisBehind = onRedisBehind;
    }

    /** Returns the stored totals alone, for when Redis cannot be asked. */
    Map<String, Long> stored(List<String> ids) {
        return load(ids).totals();
    }

    /** Returns the counts of at most {@link Store#LOAD_SIZE} ids. One that is left out is 0. */
    Map<String, Long> fill(List<String> ids) {
        Map<String, Long> counts = new HashMap<>();
        Map<Shard, String> positions = new HashMap<>();
        if (!store.isTable() && !readPositions(ids, positions)) {
            return stored(ids);
        }
        List<String> open = ids;
        for (int attempt = 0; attempt < MAX_ATTEMPTS && !open.isEmpty(); attempt++) {
            Read read = read(open, attempt == 0 && store.isTable());
            counts.putAll(read.stored().totals());
            try {
                open = join(open, read, positions, counts);
            } catch (RankCacheException e) {
                log.debug("Answering with stored totals", e);
                break;
            }
        }
        return counts;
    }

    private boolean readPositions(List<String> ids, Map<Shard, String> positions) {
        try {
            new Shards(node.redis())
                    .status(ids.stream().map(setup.keys()::shardOf).distinct().toList())
                    .forEach(status -> positions.put(status.shard(), status.position()));
            return true;
        } catch (RankCacheException e) {
            log.debug("Answering with stored totals", e);
            return false;
        }
    }

    /**
     * A caller's transaction may see an old snapshot. Its connection is still the first choice when the ledger would
     * show that, since waiting for a second one can exhaust the pool.
     */
    private Read read(List<String> ids, boolean staleWouldShow) {
        if (!AfterCommit.inTransaction()) {
            return new Read(load(ids), true, true);
        }
        if (staleWouldShow) {
            return new Read(load(ids), true, false);
        }
        try {
            return new Read(loadElsewhere(ids), true, true);
        } catch (RankCacheException e) {
            log.debug("Reading totals in the caller's transaction", e);
            return new Read(load(ids), false, false);
        }
    }

    private Stored load(List<String> ids) {
        try {
            // A transaction has its connection already, and must not queue behind those who wait for one.
            return AfterCommit.inTransaction() ? store.load(ids) : loadElsewhere(ids);
        } catch (RuntimeException e) {
            throw new RankCacheException("Could not read the totals of counter " + setup.name() + ": " + e, e);
        }
    }

    /** On another thread, since a pool whose database is down keeps a caller for half a minute. */
    private Stored loadElsewhere(List<String> ids) {
        Overdue last = overdue;
        if (last != null && !last.read().isDone() && !last.forgotten().hasPassed()) {
            throw new RankCacheException("An earlier read is still waiting for the store");
        }
        var dataSource = setup.definition().dataSource();
        CompletableFuture<Stored> read = node.jobs()
                .submit(() -> dataSource == null
                        ? store.load(ids)
                        : node.database(dataSource).forCaller(() -> store.load(ids)));
        try {
            return node.redis().deadline().await(read);
        } finally {
            if (!read.isDone()) {
                overdue = new Overdue(read, Deadline.after(node.settings().leaseTime()));
            }
        }
    }

    /** Puts the full counts in {@code counts}, and returns the ids to read again. */
    private List<String> join(List<String> ids, Read read, Map<Shard, String> positions, Map<String, Long> counts) {
        Map<Shard, List<String>> byShard = ids.stream().collect(groupingBy(setup.keys()::shardOf));
        Map<Shard, CompletableFuture<Reply>> replies = new HashMap<>();
        byShard.forEach((shard, some) ->
                replies.put(shard, node.redis().submit(command(shard, some, read, positions.getOrDefault(shard, "")))));
        List<String> again = new ArrayList<>();
        replies.forEach((shard, sent) -> {
            Reply reply = Futures.join(sent);
            List<String> some = byShard.getOrDefault(shard, List.of());
            Standing stood = Standing.valueOf(reply.text(0));
            positions.put(shard, reply.text(1));
            if (stood == Standing.MOVED) {
                again.addAll(some);
                return;
            }
            if (stood == Standing.REDIS_BEHIND) {
                onRedisBehind.run();
            }
            for (int i = 0; i < some.size(); i++) {
                counts.put(some.get(i), reply.whole(2 + 2 * i) + reply.whole(3 + 2 * i));
            }
        });
        return again;
    }

    private Command command(Shard shard, List<String> ids, Read read, String position) {
        Command command = FILL.command()
                .keys(List.of(shard.state(), shard.pending(), shard.claimed(), shard.before()))
                .arg(position);
        if (store.isTable()) {
            Ledger.Row row = read.stored().rows().getOrDefault(shard.number(), Ledger.Row.MISSING);
            command.arg(row.epoch()).arg(row.seq()).arg(row.token());
        } else {
            command.args(List.of("", "", ""));
        }
        for (String id : ids) {
            Long total = read.stored().totals().get(id);
            command.key(shard.total(id)).arg(id);
            if (total == null && store.isTable()) {
                command.arg(NO_ROW).arg(read.keepAbsences() ? NO_ROW_TTL_MILLIS : 0);
            } else {
                long ttl = TOTAL_TTL_MILLIS - ThreadLocalRandom.current().nextLong(TOTAL_TTL_MILLIS / 5);
                command.arg(total == null ? 0 : total).arg(read.keepTotals() ? ttl : 0);
            }
        }
        return command;
    }
}
