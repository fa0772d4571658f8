package io.github.rankcache.internal.redis.driver;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.concurrent.Threads;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.RedisError;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Transport;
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
class BlockingTransport implements Transport {
    /** Half of Jedis's default pool, which leaves the host the rest. */
    private static final int THREADS = 4;

    final Executor executor;
    private final RedisConnectionFactory factory;

    BlockingTransport(RedisConnectionFactory factory, Threads threads) {
        this.factory = factory;
        this.executor = threads.bounded("redis", THREADS);
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        executor.execute(() -> complete(command, reply));
    }

    final void complete(Command command, CompletableFuture<Reply> reply) {
        if (reply.isDone()) {
            return;
        }
        try {
            List<?> values;
            try (RedisConnection connection = factory.getConnection()) {
                values = run(connection, command, reply);
            }
            reply.complete(new Reply(values));
        } catch (RuntimeException | LinkageError e) {
            reply.completeExceptionally(e);
        }
    }

    /** Runs a command on this thread. If {@code reply} fails meanwhile, nobody waits for the result any more. */
    List<?> run(RedisConnection connection, Command command, CompletableFuture<Reply> reply) {
        Command.Code script = command.script();
        byte[][] all = Stream.concat(command.encodedKeys().stream(), command.encodedArgs().stream())
                .toArray(byte[][]::new);
        if (script == null) {
            return requireNonNull(connection.stringCommands().mGet(all));
        }
        List<Object> values;
        try {
            values = connection.scriptingCommands().evalSha(script.sha(), ReturnType.MULTI, command.keyCount(), all);
        } catch (RuntimeException e) {
            if (RedisError.of(e) != RedisError.UNKNOWN_SCRIPT) {
                throw e;
            }
            values = connection.scriptingCommands().eval(script.source(), ReturnType.MULTI, command.keyCount(), all);
        }
        return requireNonNull(values);
    }

    @Override
    public CompletableFuture<?> connect() {
        return CompletableFuture.runAsync(() -> factory.getConnection().close(), executor);
    }

    /** A factory that we do not know may lead to a Cluster. */
    @Override
    public boolean hasOneEndpoint() {
        return false;
    }

    @Override
    public RedisConnectionFactory connectionFactory() {
        return factory;
    }

    /** Redisson does so by default. */
    @Override
    public boolean mayReadReplicas() {
        return true;
    }
}
