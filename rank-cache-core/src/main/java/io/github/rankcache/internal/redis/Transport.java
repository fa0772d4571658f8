package io.github.rankcache.internal.redis;

import java.util.concurrent.CompletableFuture;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Carries commands over the host's Redis driver. No method blocks. */
public interface Transport {
    /**
     * Sends a command, and completes {@code reply}. If the caller fails {@code reply} first, as a timeout does, the
     * command is withdrawn where that is still possible.
     */
    void send(Command command, CompletableFuture<Reply> reply);

    /** Like {@link #send}, while Redis is away. It fails at once where that is better than to wait for a reconnect. */
    default void probe(Command command, CompletableFuture<Reply> reply) {
        send(command, reply);
    }

    /** Connects ahead of the first command. */
    CompletableFuture<?> connect();

    /**
     * Replaces a connection that no longer leads to a working primary, and completes if a new one is in use. A
     * transport that borrows a connection for each command has nothing to do here.
     */
    default CompletableFuture<?> reconnect() {
        return new CompletableFuture<>();
    }

    /** Gives back any connection that it holds. The next command takes a new one. */
    default void release() {}

    /** Tells whether the driver is known to be set up for one primary, and not for a Cluster. */
    boolean hasOneEndpoint();

    /** Tells whether the driver may send an MGET to a replica, which can be behind. */
    boolean mayReadReplicas();

    RedisConnectionFactory connectionFactory();
}
