package io.github.rankcache.internal.redis;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.ReturnType;

/**
 * Works with any driver, through Spring's blocking calls. They run on a few threads of ours, so that a caller can stop
 * waiting.
 */
final class BlockingTransport implements Transport {
    /** Half of Jedis's default pool, which leaves the host the rest. */
    private static final int THREADS = 4;

    private final RedisConnectionFactory factory;
    private final Executor threads = Threads.bounded("redis", THREADS);

    BlockingTransport(RedisConnectionFactory factory) {
        this.factory = factory;
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        threads.execute(() -> {
            if (reply.isDone()) {
                return;
            }
            try {
                reply.complete(run(command));
            } catch (RuntimeException e) {
                reply.completeExceptionally(e);
            }
        });
    }

    private Reply run(Command command) {
        try (RedisConnection connection = factory.getConnection()) {
            Script script = command.script;
            if (script == null) {
                return new Reply(requireNonNull(connection.stringCommands().mGet(command.keys.toArray(byte[][]::new))));
            }
            byte[][] all =
                    Stream.concat(command.keys.stream(), command.args.stream()).toArray(byte[][]::new);
            List<Object> values;
            try {
                values = connection.scriptingCommands().evalSha(script.sha, ReturnType.MULTI, command.keyCount(), all);
            } catch (RuntimeException e) {
                if (!Failures.isUnknownScript(e)) {
                    throw e;
                }
                values = connection.scriptingCommands().eval(script.source, ReturnType.MULTI, command.keyCount(), all);
            }
            return new Reply(requireNonNull(values));
        }
    }

    @Override
    public CompletableFuture<?> connect() {
        return CompletableFuture.runAsync(() -> factory.getConnection().close(), threads);
    }

    @Override
    public void release() {}
}
