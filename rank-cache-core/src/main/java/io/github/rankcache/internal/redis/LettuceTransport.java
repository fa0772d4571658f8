package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.Futures;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Uses the asynchronous side of the host's Lettuce connection. No thread of ours stands between a caller and the
 * socket, and commands in flight together are pipelined without the extra connection that Spring's pipelines open.
 */
final class LettuceTransport implements Transport {
    private final LettuceLinks links;

    LettuceTransport(LettuceConnectionFactory factory) {
        this.links = new LettuceLinks(factory);
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        Futures.whenDone(
                links.current(), link -> send(link.commands(), command, reply, false), reply::completeExceptionally);
    }

    private static void send(
            RedisClusterAsyncCommands<byte[], byte[]> redis,
            Command command,
            CompletableFuture<Reply> reply,
            boolean withSource) {
        if (reply.isDone()) {
            return;
        }
        try {

            byte[][] keys = command.keys.toArray(byte[][]::new);
            Script script = command.script;
            if (script == null) {
                follow(redis.mget(keys), reply, LettuceTransport::values, reply::completeExceptionally);
                return;
            }
            byte[][] args = command.args.toArray(byte[][]::new);
            RedisFuture<List<Object>> sent = withSource
                    ? redis.eval(script.source, ScriptOutputType.MULTI, keys, args)
                    : redis.evalsha(script.sha, ScriptOutputType.MULTI, keys, args);
            follow(sent, reply, Reply::new, failure -> {
                if (!withSource && Failures.isUnknownScript(failure)) {
                    send(redis, command, reply, true);
                } else {
                    reply.completeExceptionally(failure);
                }
            });
        } catch (RuntimeException e) {
            reply.completeExceptionally(e);
        }
    }

    private static <T> void follow(
            RedisFuture<T> sent, CompletableFuture<Reply> reply, Function<T, Reply> read, Consumer<Throwable> failed) {
        Futures.whenDone(sent.toCompletableFuture(), value -> reply.complete(read.apply(value)), failed);
        // Or Lettuce would keep it, and send it whenever it reconnects.
        Futures.whenDone(reply, value -> {}, failure -> sent.cancel(false));
    }

    private static Reply values(List<KeyValue<byte[], byte[]>> found) {
        List<byte @Nullable []> values = new ArrayList<>(found.size());
        found.forEach(pair -> values.add(pair.hasValue() ? pair.getValue() : null));
        return new Reply(values);
    }

    @Override
    public CompletableFuture<?> connect() {
        return links.current();
    }

    @Override
    public void reconnect() {
        links.reconnect();
    }

    @Override
    public void release() {
        links.release();
    }
}
