package io.github.rankcache.internal.redis;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.util.ReflectUtil;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.data.redis.connection.RedisConnection;
import redis.clients.jedis.AbstractPipeline;

/**
 * Sends scripts to a Cluster with one round trip to each master. Spring refuses pipelines there, so this uses the
 * host's Jedis client directly. It follows no redirection, and loads no script.
 */
final class JedisClusterPipeline {
    private JedisClusterPipeline() {}

    /** Returns a result for each script, in order, which throws if that one failed. */
    static List<Supplier<Reply>> run(RedisConnection connection, List<Command> scripts) {
        // The client's class, and this method's return type, differ from one Jedis release to the next.
        try (AbstractPipeline pipeline = ReflectUtil.invoke(connection.getNativeConnection(), "pipelined")) {
            return scripts.stream()
                    .map(command -> pipeline.evalsha(
                            requireNonNull(command.script).sha.getBytes(StandardCharsets.US_ASCII),
                            command.keys,
                            command.args))
                    .<Supplier<Reply>>map(response -> () -> new Reply((List<?>) response.get()))
                    .toList();
        }
    }
}
