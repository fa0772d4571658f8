package io.github.rankcache.internal.follow;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The hash {@code <namespace>:follow:1}, through which all nodes share one budget. It has a {@link Pass} for each
 * check, and two times in milliseconds on Redis's clock. {@code beat} is when a node last looked. A node that has seen
 * a later beat knows that Redis has lost data or gone back in time, and sets {@code lost}.
 */
final class PassLog {

    private static final Script PASSES = Script.load(PassLog.class, "passes.lua");

    private final Redis redis;
    private final String key;
    private volatile Snapshot last = new Snapshot(0, System.nanoTime(), new ConcurrentHashMap<>());

    /** The hash as it was at {@code readAt}. */
    record Snapshot(long readAt, long nanoTime, Map<String, String> fields) {

        Pass pass(String check) {
            String text = fields.get(check);
            return text == null ? Pass.NONE : Pass.parse(text);
        }

        long time(String field) {
            return Long.parseLong(fields.getOrDefault(field, "0"));
        }

        /** Returns the present time on Redis's clock. */
        long now() {
            return readAt + (System.nanoTime() - nanoTime) / 1_000_000;
        }
    }

    PassLog(Redis redis, String namespace) {
        this.redis = redis;
        this.key = namespace + ":follow:1";
    }

    Snapshot lastSeen() {
        return last;
    }

    Snapshot read() {
        return call(command(last.time("beat")), new ConcurrentHashMap<>());
    }

    /** Reads one check's pass, and keeps those of the others as they were last read. */
    Snapshot read(String check) {
        return call(command(last.time("beat")).arg(check), last.fields());
    }

    void write(String check, String pass) {
        call(command(last.time("beat")).arg(check).arg(pass), last.fields());
    }

    void noteLoss() {
        call(command(Long.MAX_VALUE), new ConcurrentHashMap<>());
    }

    private Command command(long seenBeat) {
        return PASSES.command().key(key).arg(seenBeat);
    }

    private Snapshot call(Command command, Map<String, String> fields) {
        Reply reply = redis.call(command);
        reply.pairsFrom(1)
                .forEach((field, value) -> fields.compute(field, (unused, old) -> value.isEmpty() ? null : value));
        Snapshot read = new Snapshot(reply.whole(0), System.nanoTime(), fields);
        last = read;
        return read;
    }
}
