package io.github.rankcache.cache.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes single keys, each under a lease that any change to the key revokes. {@link Keys} has the protocol. */
final class KeyLeases {
    private static final Script CLAIM = Script.load(KeyLeases.class, "claim.lua");
    private static final Script REVOKE = Script.load(KeyLeases.class, "revoke.lua");
    private static final Script STORE = Script.load(KeyLeases.class, "store.lua");

    /** How long the index keeps a lease that nobody ends. */
    private static final Duration LEASE_LIFE = Duration.ofMinutes(10);

    private final CacheDefinition definition;
    private final Redis redis;
    private final Duration timeout;
    private final Keys keys;
    private final CacheState state;

    /** The right to store one key. {@code replacing} says that an old value may be there, and in local copies. */
    record Grant(Target target, String token, boolean replacing) {}

    /** Missed keys, by what to do next. Those known to have no row are in none of the lists. */
    record Claims(List<Target> present, List<Target> busy, List<Grant> granted) {}

    private record Loaded(Grant grant, Value value) {}

    KeyLeases(CacheDefinition definition, Node node, Keys keys, CacheState state) {
        this.definition = definition;
        this.redis = node.redis();
        this.timeout = node.settings().timeout();
        this.keys = keys;
        this.state = state;
    }

    /** Takes the leases of missed keys that nobody is loading. */
    Claims claim(List<Target> targets) {
        return claim(targets, UUID.randomUUID().toString());
    }

    /** As {@link #claim(List)}, but takes no lease: a key that needs loading is busy. */
    Claims peek(List<Target> targets) {
        return claim(targets, "");
    }

    private Claims claim(List<Target> targets, String token) {
        List<Slice<Target>> slices = Slice.of(keys, targets, Target::redisKey);
        List<Reply> replies = redis.callAll(slices.stream()
                .map(slice -> command(CLAIM, slice, Function.identity())
                        .arg(definition.type().redisType())
                        .arg(token)
                        .arg(timeout.toMillis())
                        .arg(LEASE_LIFE.toMillis()))
                .toList());
        Claims claims = new Claims(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int s = 0; s < slices.size(); s++) {
            List<Target> asked = slices.get(s).items();
            for (int i = 0; i < asked.size(); i++) {
                String answer = replies.get(s).text(i);
                switch (answer) {
                    case "present" -> claims.present().add(asked.get(i));
                    case "busy" -> claims.busy().add(asked.get(i));
                    case "absent" -> {}
                    default -> claims.granted().add(new Grant(asked.get(i), answer, false));
                }
            }
        }
        return claims;
    }

    /** Takes the leases of keys that changed, from whoever has them. The old values stay meanwhile. */
    List<Grant> seize(List<Target> targets) {
        String token = UUID.randomUUID().toString();
        redis.deadline().await(revoke(targets, token));
        return targets.stream().map(target -> new Grant(target, token, true)).toList();
    }

    /** Removes keys that changed. */
    CompletableFuture<Void> evict(List<Target> targets) {
        return revoke(targets, "");
    }

    /** A reload that begins after the generation is read here also sees the change, so it may write these keys. */
    private CompletableFuture<Void> revoke(List<Target> targets, String token) {
        List<Slice<Target>> slices = Slice.of(keys, targets, Target::redisKey, target -> 2);
        return announce(slices)
                .thenCompose(generations -> Futures.all(slices.stream()
                        .map(slice -> {
                            Command command = command(REVOKE, slice, Function.identity())
                                    .arg(generations.current())
                                    .arg(generations.needed())
                                    .arg(keys.channel())
                                    .arg(token)
                                    .arg(LEASE_LIFE.toMillis());
                            slice.items()
                                    .forEach(target -> command.arg(
                                            keys.message(target.key().parts())));
                            return redis.submit(command);
                        })
                        .toList()));
    }

    /** Stores what was loaded for each lease that still stands. */
    void store(List<Grant> grants, List<Value> values) {
        end(grants, values, definition.absentTtl());
    }

    /** Loads leased keys. If that fails, their leases are given up, so that others can try at once. */
    List<Value> loadOrRelease(List<Grant> grants, Rows rows) {
        try {
            return rows.load(grants.stream().map(Grant::target).toList());
        } catch (RankCacheException e) {
            try {
                end(grants, Collections.nCopies(grants.size(), Value.NONE), Duration.ZERO);
            } catch (RankCacheException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private void end(List<Grant> grants, List<Value> values, Duration absentFor) {
        List<Slice<Loaded>> slices = Slice.of(
                keys,
                IntStream.range(0, grants.size())
                        .mapToObj(i -> new Loaded(grants.get(i), values.get(i)))
                        .toList(),
                loaded -> loaded.grant().target().redisKey(),
                loaded -> 1 + loaded.value().weight());
        long needed = redis.deadline().await(announce(slices)).needed();
        redis.callAll(slices.stream()
                .map(slice -> {
                    Command command = command(
                                    STORE, slice, loaded -> loaded.grant().target())
                            .arg(definition.type().redisType())
                            .arg(needed)
                            .arg(keys.channel())
                            .arg(absentFor.toMillis());
                    for (Loaded loaded : slice.items()) {
                        Grant grant = loaded.grant();
                        command.arg(grant.token())
                                .arg(
                                        grant.replacing()
                                                ? keys.message(
                                                        grant.target().key().parts())
                                                : "");
                        loaded.value().addTo(command, definition.ttl());
                    }
                    return command;
                })
                .toList());
    }

    private CompletableFuture<CacheState.Generations> announce(List<? extends Slice<?>> slices) {
        return state.announce(slices.stream().map(Slice::slot).collect(Collectors.toSet()));
    }

    private <T> Command command(Script script, Slice<T> slice, Function<T, Target> target) {
        Command command = script.command().key(keys.index(slice.slot()));
        slice.items().forEach(item -> command.key(target.apply(item).redisKey()));
        return command;
    }
}
