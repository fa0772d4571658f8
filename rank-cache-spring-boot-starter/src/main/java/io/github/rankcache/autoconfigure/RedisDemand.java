package io.github.rankcache.autoconfigure;

import io.github.rankcache.internal.settings.InvalidSettingException;
import org.jspecify.annotations.Nullable;

/**
 * Holds the node's start back until the application needs Redis. So an application that has only added the dependency
 * needs no namespace, opens no connection and runs no thread of ours.
 */
final class RedisDemand {

    private final @Nullable String namespace;
    private volatile boolean needed;
    private @Nullable Runnable heldBack;

    RedisDemand(@Nullable String namespace) {
        this.namespace = namespace;
    }

    /** Returns the namespace. Without one, {@link #need} throws, so the stand-in never reaches a key. */
    String namespace() {
        return namespace != null ? namespace : "(not set)";
    }

    /** Says that Redis is about to be used, and starts the node if its start was held back. */
    void need() {
        if (needed) {
            return;
        }
        if (namespace == null) {
            throw new InvalidSettingException(
                    "rankcache.namespace",
                    "It is not set, and neither is spring.application.name.",
                    "Set one of them. It starts every Redis key, and applications with the same one share their data.");
        }
        synchronized (this) {
            if (heldBack != null) {
                heldBack.run();
                heldBack = null;
            }
            needed = true;
        }
    }

    /** Starts the node now if Redis is needed, and otherwise when it first is. */
    void whenNeeded(Runnable start) {
        synchronized (this) {
            if (!needed) {
                heldBack = start;
                return;
            }
        }
        start.run();
    }

    /** Forgets a start that was held back. */
    synchronized void cancel() {
        heldBack = null;
    }
}
