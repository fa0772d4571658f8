package io.github.rankcache.internal.redis.driver;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.Threads;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.RedisError;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Transport;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Uses the asynchronous side of a Lettuce connection. No thread of ours stands between a caller and the socket, and
 * commands in flight together are pipelined without the extra connection that Spring's pipelines open.
 */
final class LettuceTransport implements Transport {
    private final LettuceConnectionFactory factory;
    private final LettuceConnections connections;

    LettuceTransport(LettuceConnectionFactory factory, Threads threads) {
        this.factory = factory;
        this.connections = new LettuceConnections(factory, threads);
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        send(command, reply, false);
    }

    @Override
    public void probe(Command command, CompletableFuture<Reply> reply) {
        send(command, reply, true);
    }

    private void send(Command command, CompletableFuture<Reply> reply, boolean away) {
        Futures.whenDone(
                connections.current(),
                connection -> {
                    if (away && connection.isDisconnected()) {
                        // Lettuce keeps even a cancelled command until it reconnects, so a long outage's probes would
                        // fill its queue.
                        reply.completeExceptionally(new TimeoutException("not connected"));
                    } else {
                        send(connection.commands(), command, reply, false);
                    }
                },
                reply::completeExceptionally);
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
            byte[][] keys = command.encodedKeys().toArray(byte[][]::new);
            Command.Code script = command.script();
            if (script == null) {
                follow(redis.mget(keys), reply, LettuceTransport::values, reply::completeExceptionally);
                return;
            }
            byte[][] args = command.encodedArgs().toArray(byte[][]::new);
            RedisFuture<List<Object>> sent = withSource
                    ? redis.eval(script.source(), ScriptOutputType.MULTI, keys, args)
                    : redis.evalsha(script.sha(), ScriptOutputType.MULTI, keys, args);
            follow(sent, reply, Reply::new, failure -> {
                if (!withSource && RedisError.of(failure) == RedisError.UNKNOWN_SCRIPT) {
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
        // Lettuce would otherwise keep a command that has timed out, and send it whenever it reconnects.
        Futures.whenDone(reply, value -> {}, failure -> sent.cancel(false));
    }

    private static Reply values(List<KeyValue<byte[], byte[]>> found) {
        List<byte @Nullable []> values = new ArrayList<>(found.size());
        found.forEach(pair -> values.add(pair.hasValue() ? pair.getValue() : null));
        return new Reply(values);
    }

    @Override
    public CompletableFuture<?> connect() {
        return connections.current();
    }

    @Override
    public CompletableFuture<?> reconnect() {
        return connections.replace();
    }

    @Override
    public void release() {
        connections.release();
    }

    @Override
    public boolean hasOneEndpoint() {
        return !factory.isClusterAware();
    }

    @Override
    public RedisConnectionFactory connectionFactory() {
        return factory;
    }

    @Override
    public boolean mayReadReplicas() {
        return factory.getClientConfiguration().getReadFrom().isPresent();
    }
}
