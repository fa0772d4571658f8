package io.github.rankcache.internal.redis;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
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

    /** Jedis starts threads for each pipeline, so a few scripts are quicker without one. */
    private static final int FEWEST_IN_PIPELINE = 16;

    private static final int MOST_IN_PIPELINE = 500;
    private static final Log log = LogFactory.getLog(BlockingTransport.class);

    private final RedisConnectionFactory factory;
    private final boolean jedisCluster;
    private final Executor threads = Threads.bounded("redis", THREADS);
    private final BlockingQueue<Call> scripts = new LinkedBlockingQueue<>();

    private record Call(Command command, CompletableFuture<Reply> reply) {}

    /** On a Cluster a reload has a script for each slot, which would be a round trip for each row without pipelines. */
    BlockingTransport(RedisConnectionFactory factory, boolean jedisCluster) {
        this.factory = factory;
        this.jedisCluster = jedisCluster;
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        Call call = new Call(command, reply);
        if (jedisCluster && command.script != null) {
            scripts.add(call);
            threads.execute(this::sendScripts);
        } else {
            sendAlone(call);
        }
    }

    private void sendAlone(Call call) {
        threads.execute(() -> complete(call));
    }

    private void sendScripts() {
        List<Call> calls = new ArrayList<>();
        scripts.drainTo(calls, scripts.size() < FEWEST_IN_PIPELINE ? 1 : MOST_IN_PIPELINE);
        calls.removeIf(call -> call.reply().isDone());
        if (calls.size() <= 1) {
            calls.forEach(this::complete);
            return;
        }
        try (RedisConnection connection = factory.getConnection()) {
            List<Supplier<Reply>> replies = JedisClusterPipeline.run(
                    connection, calls.stream().map(Call::command).toList());
            for (int i = 0; i < calls.size(); i++) {
                calls.get(i).reply().complete(replies.get(i).get());
            }
        } catch (RuntimeException e) {
            // Scripts are safe to repeat. Alone, each is redirected or loaded, or gets its own failure.
            log.debug("A pipeline failed", e);
            calls.forEach(this::sendAlone);
        }
    }

    private void complete(Call call) {
        try {
            if (!call.reply().isDone()) {
                call.reply().complete(run(call.command()));
            }
        } catch (RuntimeException e) {
            call.reply().completeExceptionally(e);
        }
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
