package io.github.rankcache.delay.internal;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Script;
import java.util.List;
import java.util.stream.Stream;

/**
 * One queue's keys. They start with {@code <namespace>:tasks:{<queue>}:}, so they share a slot, and have no TTL. Times
 * are by Redis's clock, since the epoch.
 *
 * <ul>
 *   <li>{@code due}, a sorted set: the waiting tasks, by the millisecond at which they may run.
 *   <li>{@code running}, a sorted set: the claimed tasks, by the millisecond at which their lease ends.
 *   <li>{@code dead}, a sorted set: the tasks that were given up, by the microsecond at which they were.
 *   <li>{@code data}, a hash: {@code format}, and for each task {@code p:<id>}, its payload; {@code a:<id>}, the
 *       attempts begun; {@code c:<id>}, the claim under which it is running; and {@code n:<id>}, when it is next due,
 *       if it was scheduled again during that attempt.
 *   <li>{@code guard}, a hash: each writer's and worker's last sequence number, against replays.
 * </ul>
 *
 * <p>An id is in one sorted set at a time, which is why it never runs twice at once.
 */
final class QueueKeys {
    private final List<String> all;

    QueueKeys(String namespace, String queue) {
        String prefix = namespace + ":tasks:{" + queue + "}:";
        this.all = Stream.of("due", "running", "dead", "data", "guard")
                .map(prefix::concat)
                .toList();
    }

    /** Begins a call with all the keys, in the order in which {@code queue.lua} names them. */
    Command command(Script script) {
        return script.command().keys(all);
    }
}
