package io.github.rankcache.counter.internal.layout;

import cn.hutool.core.collection.CollUtil;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.security.SecureRandom;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * The Redis side of a sync. Every step is safe to repeat, and does no harm if another node has already gone further.
 */
public final class Shards {

    /** The cursor before the first id, and after the last. */
    public static final String SCAN_START = "0";

    private static final Script STATUS = Script.load(Shards.class, "status.lua");
    private static final Script LIST_IDS = Script.load(Shards.class, "list-ids.lua");
    private static final Script CLAIM = Script.load(Shards.class, "claim.lua");
    private static final Script SKIP = Script.load(Shards.class, "skip.lua");
    private static final Script KEEP_BEFORE = Script.load(Shards.class, "keep-before.lua");
    private static final Script ACKNOWLEDGE = Script.load(Shards.class, "acknowledge.lua");
    private static final Script RECONCILE = Script.load(Shards.class, "reconcile.lua");

    private static final int PAGE_SIZE = 2000;

    /** About how much heap one list of ids may take: enough for a shard of a million short ones. */
    private static final long LIST_BYTES = 6_000_000;

    private static final SecureRandom TOKENS = new SecureRandom();

    private final Redis redis;

    /**
     * A shard's state.
     *
     * @param unsynced a sum of amounts of either sign, so it can be 0 although some wait
     * @param inSqlUntil if Redis has lost writes, the time up to which a sync had taken them
     */
    public record Status(
            Shard shard, String position, boolean hasBacklog, long unsynced, long waitedMicros, long inSqlUntil) {}

    public record PendingIds(Set<String> ids, String nextCursor) {}

    /** {@code givenUp} is the sum of the amounts that were given up, if any were. */
    public record Reconciled(LedgerMatch match, OptionalLong givenUp) {}

    public Shards(Redis redis) {
        this.redis = redis;
    }

    public static long newToken() {
        return TOKENS.nextLong(1, Long.MAX_VALUE);
    }

    public List<Status> status(Collection<Shard> shards) {
        List<List<Shard>> groups = CollUtil.split(shards, redis.isSingleServer() ? CounterKeys.SHARDS : 1);
        List<Command> commands = new ArrayList<>();
        for (List<Shard> group : groups) {
            Command command = STATUS.command();
            group.forEach(shard -> command.key(shard.state()).key(shard.pending()));
            commands.add(command);
        }
        List<Reply> replies = redis.callAll(commands);
        List<Status> all = new ArrayList<>();
        for (int group = 0; group < groups.size(); group++) {
            Reply reply = replies.get(group);
            for (int i = 0; i < reply.size(); i += 5) {
                Shard shard = groups.get(group).get(i / 5);
                all.add(new Status(
                        shard,
                        reply.text(i),
                        reply.whole(i + 1) == 1,
                        reply.whole(i + 2),
                        reply.whole(i + 3),
                        reply.whole(i + 4)));
            }
        }
        return all;
    }

    /** Lists the ids that have a pending amount: all from the cursor on, or as many as fit in memory. */
    public PendingIds pendingIds(Shard shard, String cursor) {
        return fields(shard.pending(), cursor, LIST_BYTES);
    }

    private PendingIds fields(String hash, String cursor, long maxBytes) {
        Set<String> ids = new HashSet<>();
        String next = cursor;
        long bytes = 0;
        do {
            Reply page = redis.call(LIST_IDS.command().key(hash).arg(next).arg(PAGE_SIZE));
            next = page.text(0);
            for (int i = 1; i < page.size(); i++) {
                String id = page.text(i);
                ids.add(id);
                bytes += 80 + 2L * id.length();
            }
        } while (!next.equals(SCAN_START) && bytes < maxBytes);
        return new PendingIds(ids, next);
    }

    /** Returns the shard's open claim, or else claims whatever these ids have pending. */
    public Optional<Claim> claim(Shard shard, Collection<String> ids) {
        Reply reply = redis.call(
                CLAIM.command().keys(shard.syncKeys()).arg(newToken()).args(ids));
        if (reply.size() == 0) {
            return Optional.empty();
        }
        Map<String, Long> amounts = new LinkedHashMap<>(reply.size() / 2);
        Map<String, Map<LocalDate, Long>> days = new HashMap<>();
        Map<String, Map<Long, Long>> minutes = new HashMap<>();
        Set<String> resets = new HashSet<>();
        for (int i = 7; i < reply.size(); i += 3) {
            String id = reply.text(i);
            long amount = reply.whole(i + 1);
            amounts.put(id, amount);
            if (DayNotes.RESET.equals(reply.textOrNull(i + 2))) {
                resets.add(id);
            } else if (!reply.isNull(i + 2)) {
                days.put(id, DayNotes.days(reply.text(i + 2), amount));
                minutes.put(id, DayNotes.minutes(reply.text(i + 2), amount));
            }
        }
        return Optional.of(new Claim(
                shard,
                reply.whole(0) == 1,
                reply.text(1),
                reply.whole(2),
                reply.whole(3),
                reply.whole(4),
                reply.whole(5),
                reply.whole(6),
                amounts,
                days,
                minutes,
                resets));
    }

    /** Stores a skip list, and gives the token that stands for the claim without these ids. */
    public CompletableFuture<Long> skip(Claim claim, Set<String> ids) {
        long token = newToken();
        Command command = SKIP.command().keys(claim.shard().syncKeys());
        return redis.submit(command.arg(claim.token()).arg(token).args(ids)).thenApply(stored -> token);
    }

    /** Returns the ids of a skip list of the open claim; none if the token is the claim's own. */
    public Set<String> skipList(Shard shard, long token) {
        String prefix = token + ":";
        return fields(shard.skipped(), SCAN_START, Long.MAX_VALUE).ids().stream()
                .filter(field -> field.startsWith(prefix))
                .map(field -> field.substring(prefix.length()))
                .collect(Collectors.toSet());
    }

    /** Keeps the totals from before a claim, and tells whether the claim is still open. */
    public boolean keepBefore(Claim claim, Map<String, Long> totals) {
        Command command = KEEP_BEFORE.command().keys(claim.shard().syncKeys()).arg(claim.token());
        claim.amounts().keySet().forEach(id -> command.arg(id).arg(totals.getOrDefault(id, 0L)));
        return redis.call(command).whole(0) == 1;
    }

    /**
     * Ends a claim that the store has taken.
     *
     * @param token the claim's, or that of the skip list with which it was taken
     * @param wasOldest whether no amount that is older than the claim still waits
     */
    public void acknowledge(Shard shard, long token, Set<String> withoutRow, boolean wasOldest) {
        Command command =
                ACKNOWLEDGE.command().keys(shard.syncKeys()).arg(token).arg(wasOldest ? 1 : 0);
        withoutRow.forEach(id -> command.key(shard.total(id)).key(shard.visitors(id)));
        redis.call(command);
    }

    /** Links a shard to a row that was read after the shard was seen at {@code position}. */
    public Reconciled reconcile(Shard shard, String position, LedgerRow row) {
        Reply reply = redis.call(RECONCILE
                .command()
                .keys(shard.syncKeys())
                .arg(position)
                .arg(row.epoch())
                .arg(row.seq())
                .arg(row.token())
                .arg(row.claimTime()));
        return new Reconciled(
                LedgerMatch.valueOf(reply.text(0)),
                reply.size() > 1 ? OptionalLong.of(reply.whole(1)) : OptionalLong.empty());
    }
}
