package io.github.rankcache.internal.redis;

import java.util.concurrent.CompletableFuture;

/** Carries commands over the host's connections, without ever blocking the caller. */
interface Transport {
    /**
     * Sends a command, and completes {@code reply}. If that is completed first, the command is withdrawn where it still
     * can be.
     */
    void send(Command command, CompletableFuture<Reply> reply);

    CompletableFuture<?> connect();

    /** Tries another way to Redis, which has stopped answering. A driver that does so unaided needs nothing here. */
    default void reconnect() {}

    /** Gives back any connection that it holds. The next command takes a new one. */
    void release();
}
