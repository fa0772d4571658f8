package io.github.rankcache.view.internal;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.view.internal.Keys.Shard;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Redis side of a sync. Every step is safe to repeat, and does nothing for a node that has been overtaken. */
final class Shards {
    static final String SCAN_START = "0";

    private static final Script STATUS = Script.load(Shards.class, "status.lua");
    private static final Script CLAIM = Script.load(Shards.class, "claim.lua");
    private static final Script KEEP_BEFORE = Script.load(Shards.class, "keep-before.lua");
    private static final Script ACKNOWLEDGE = Script.load(Shards.class, "acknowledge.lua");
    private static final Script RECONCILE = Script.load(Shards.class, "reconcile.lua");
    private static final int CLAIM_SIZE = 1000;
    private static final SecureRandom TOKENS = new SecureRandom();

    private final Redis redis;

    record Status(Shard shard, String position, long unsynced, long waitedMicros) {}

    /** What a claim found. The cursor is null if it returned an open claim and read no page. */
    record Page(@Nullable String cursor, @Nullable Claim claim) {}

    record Reconciled(Standing stood, long givenUp) {}

    Shards(Redis redis) {
        this.redis = redis;
    }

    static long newToken() {
        return TOKENS.nextLong(1, Long.MAX_VALUE);
    }

    List<Status> status(Collection<Shard> shards) {
        List<Shard> asked = List.copyOf(shards);
        List<Reply> replies = redis.callAll(
                asked.stream().map(shard -> STATUS.command().key(shard.state())).toList());
        return IntStream.range(0, asked.size())
                .mapToObj(i -> {
                    Reply reply = replies.get(i);
                    return new Status(asked.get(i), reply.text(0), reply.whole(1), reply.whole(2));
                })
                .toList();
    }

    CompletableFuture<Page> claim(Shard shard, String cursor) {
        Command command = CLAIM.command()
                .key(shard.state())
                .key(shard.pending())
                .key(shard.claimed())
                .arg(newToken())
                .arg(cursor)
                .arg(CLAIM_SIZE);
        return redis.submit(command)
                .thenApply(reply -> new Page(
                        reply.text(0).isEmpty() ? null : reply.text(0),
                        reply.size() == 1 ? null : claimOf(shard, reply)));
    }

    private static Claim claimOf(Shard shard, Reply reply) {
        Map<String, Long> views = new HashMap<>(reply.size());
        for (int i = 7; i < reply.size(); i += 2) {
            views.put(reply.text(i), reply.whole(i + 1));
        }
        return new Claim(
                shard,
                reply.text(1),
                reply.whole(2),
                reply.whole(3),
                reply.whole(4),
                reply.whole(5),
                reply.whole(6),
                views);
    }

    /** Keeps the totals from before a claim, and tells whether the claim is still open. */
    boolean keepBefore(Claim claim, Map<String, Long> totals) {
        Command command = KEEP_BEFORE
                .command()
                .key(claim.shard().state())
                .key(claim.shard().before())
                .arg(claim.token());
        claim.views().keySet().forEach(id -> command.arg(id).arg(totals.getOrDefault(id, 0L)));
        return redis.call(command).whole(0) == 1;
    }

    void acknowledge(Claim claim, Set<String> withoutRow) {
        Shard shard = claim.shard();
        Command command = ACKNOWLEDGE
                .command()
                .key(shard.state())
                .key(shard.claimed())
                .key(shard.before())
                .arg(claim.token());
        withoutRow.forEach(id -> command.key(shard.total(id)).key(shard.visitors(id)));
        redis.call(command);
    }

    /** Links a shard to a row that was read while the shard was at {@code position}. */
    Reconciled reconcile(Shard shard, String position, Ledger.Row row) {
        Reply reply = redis.call(RECONCILE
                .command()
                .keys(List.of(shard.state(), shard.pending(), shard.claimed(), shard.before()))
                .arg(position)
                .arg(row.epoch())
                .arg(row.seq())
                .arg(row.token())
                .arg(row.claimTime()));
        return new Reconciled(Standing.valueOf(reply.text(0)), reply.whole(1));
    }
}
