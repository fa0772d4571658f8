package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Threads;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Keeps the connection that commands go out on: the host's shared one, and after an outage one of our own from the same
 * client. The shared one is not ours to reset, and it can stay away long after Redis is back. It backs off for up to 30
 * seconds, never leaves a master that hangs, and in Lettuce 6 does not learn of a Cluster's failover.
 */
final class LettuceLinks {
    private final LettuceConnectionFactory factory;
    /** An attempt on a server that hangs lasts for the host's timeout, and must not hold up the next. */
    private final Executor connector = Threads.unbounded("connect");

    private volatile @Nullable CompletableFuture<Link> current;

    record Link(RedisClusterAsyncCommands<byte[], byte[]> commands, Runnable close) {}

    LettuceLinks(LettuceConnectionFactory factory) {
        this.factory = factory;
    }

    CompletableFuture<Link> current() {
        CompletableFuture<Link> known = current;
        return known != null ? known : openOnce();
    }

    private synchronized CompletableFuture<Link> openOnce() {
        CompletableFuture<Link> known = current;
        return known != null ? known : attempt(new CompletableFuture<>(), this::shared);
    }

    /** Begins another attempt. Earlier ones go on, since they may only be slow; the first to end decides. */
    synchronized void reconnect() {
        CompletableFuture<Link> known = current;
        if (known == null || known.isDone()) {
            release();
            known = new CompletableFuture<>();
        }
        var unused = attempt(known, this::own);
    }

    synchronized void release() {
        CompletableFuture<Link> known = current;
        current = null;
        if (known != null) {
            Futures.whenDone(known, link -> connector.execute(link.close()), failure -> {});
        }
    }

    private CompletableFuture<Link> attempt(CompletableFuture<Link> result, Supplier<Link> open) {
        current = result;
        Futures.whenDone(
                CompletableFuture.supplyAsync(open, connector),
                link -> {
                    if (!result.complete(link)) {
                        connector.execute(link.close());
                    }
                },
                result::completeExceptionally);
        return result;
    }

    @SuppressWarnings("unchecked") // Spring's connections always use the byte array codec
    private Link shared() {
        RedisConnection open = factory.getConnection();
        return new Link((RedisClusterAsyncCommands<byte[], byte[]>) open.getNativeConnection(), open::close);
    }

    private Link own() {
        AbstractRedisClient client = factory.getRequiredNativeClient();
        if (client instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            StatefulRedisClusterConnection<byte[], byte[]> open = cluster.connect(ByteArrayCodec.INSTANCE);
            return new Link(open.async(), open::close);
        }
        // With replicas, only the factory knows which server is the master.
        if (factory.getClientConfiguration().getReadFrom().isPresent()) {
            return shared();
        }
        try {
            StatefulRedisConnection<byte[], byte[]> open = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
            return new Link(open.async(), open::close);
        } catch (IllegalStateException clientHasNoAddress) {
            return shared();
        }
    }
}
