package io.github.rankcache.internal.redis.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import cn.hutool.core.util.ReflectUtil;
import io.github.rankcache.internal.concurrent.Threads;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import redis.clients.jedis.MultiNodePipelineBase;
import redis.clients.jedis.Response;

/**
 * Sends many scripts to a Cluster with one round trip to each primary. A reload has a script for each slot, which would
 * otherwise be a round trip for each row. Spring refuses pipelines on a Cluster, so this uses the host's Jedis client
 * directly.
 */
final class JedisClusterTransport extends BlockingTransport {
    /** Jedis starts threads for each pipeline, so a few scripts are quicker without one. */
    private static final int MIN_IN_PIPELINE = 16;

    private static final int MAX_IN_PIPELINE = 500;
    private static final Log log = LogFactory.getLog(JedisClusterTransport.class);

    private final BlockingQueue<Call> scripts = new LinkedBlockingQueue<>();

    private record Call(Command command, CompletableFuture<Reply> reply) {}

    JedisClusterTransport(RedisConnectionFactory factory, Threads threads) {
        super(factory, threads);
    }

    @Override
    public boolean mayReadReplicas() {
        return false;
    }

    @Override
    public void send(Command command, CompletableFuture<Reply> reply) {
        if (command.script() == null) {
            super.send(command, reply);
        } else {
            scripts.add(new Call(command, reply));
            executor.execute(this::sendScripts);
        }
    }

    private void sendScripts() {
        List<Call> calls = new ArrayList<>();
        scripts.drainTo(calls, scripts.size() < MIN_IN_PIPELINE ? 1 : MAX_IN_PIPELINE);
        calls.removeIf(call -> call.reply().isDone());
        if (calls.size() <= 1) {
            calls.forEach(call -> complete(call.command(), call.reply()));
            return;
        }
        try (RedisConnection connection = connectionFactory().getConnection()) {
            List<Response<Object>> responses = pipeline(connection, calls);
            for (int i = 0; i < calls.size(); i++) {
                calls.get(i).reply().complete(new Reply((List<?>)
                        responses.get(i).get()));
            }
        } catch (RuntimeException | LinkageError e) {
            // A pipeline follows no redirection and loads no script. Scripts are safe to repeat, so each goes alone.
            log.debug("A pipeline failed", e);
            calls.forEach(call -> super.send(call.command(), call.reply()));
        }
    }

    private static List<Response<Object>> pipeline(RedisConnection connection, List<Call> calls) {
        // The client's class, and this method's return type, differ from one Jedis release to the next.
        try (MultiNodePipelineBase pipeline = ReflectUtil.invoke(connection.getNativeConnection(), "pipelined")) {
            return calls.stream()
                    .map(Call::command)
                    .map(command -> pipeline.evalsha(
                            requireNonNull(command.script()).sha().getBytes(US_ASCII),
                            command.encodedKeys(),
                            command.encodedArgs()))
                    .toList();
        }
    }
}
