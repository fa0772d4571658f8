package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Threads;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Uses the asynchronous side of the host's Lettuce connection. No thread of ours stands between a caller and the
 * socket, and commands in flight together are pipelined without the extra connection that Spring's pipelines open.
 */
final class LettuceTransport implements Transport {
    private final RedisConnectionFactory factory;
    private final Executor connector = Threads.bounded("redis", 1);
    private volatile @Nullable CompletableFuture<RedisConnection> connection;

    LettuceTransport(RedisConnectionFactory factory) {
        this.factory = factory;
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        Futures.whenDone(connection(), open -> send(open, command, reply, false), reply::completeExceptionally);
    }

    private static void send(
            RedisConnection open, Command command, CompletableFuture<Reply> reply, boolean withSource) {
        if (reply.isDone()) {
            return;
        }
        try {
            RedisClusterAsyncCommands<byte[], byte[]> redis = commands(open);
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
                    send(open, command, reply, true);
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

    @SuppressWarnings("unchecked") // Spring's connections always use the byte array codec
    private static RedisClusterAsyncCommands<byte[], byte[]> commands(RedisConnection open) {
        return (RedisClusterAsyncCommands<byte[], byte[]>) open.getNativeConnection();
    }

    @Override
    public CompletableFuture<?> connect() {
        return connection();
    }

    private CompletableFuture<RedisConnection> connection() {
        CompletableFuture<RedisConnection> current = connection;
        return current != null ? current : openOnce();
    }

    private synchronized CompletableFuture<RedisConnection> openOnce() {
        CompletableFuture<RedisConnection> current = connection;
        if (current == null) {
            current = CompletableFuture.supplyAsync(this::open, connector);
            connection = current;
        }
        return current;
    }

    private RedisConnection open() {
        RedisConnection open = factory.getConnection();
        commands(open); // a factory that shares no connection connects only now
        return open;
    }

    @Override
    public synchronized void release() {
        CompletableFuture<RedisConnection> current = connection;
        if (current != null && current.isDone()) {
            connection = null;
            Futures.whenDone(current, open -> connector.execute(open::close), failure -> {});
        }
    }
}
