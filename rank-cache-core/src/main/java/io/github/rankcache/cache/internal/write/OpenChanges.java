package io.github.rankcache.cache.internal.write;

import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.internal.transaction.HostTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls to {@code refresh} and {@code evict} that wait for a thread's transactions. Each call waits by itself,
 * since a rollback to a savepoint drops only some. Those that are committed are sent together.
 */
final class OpenChanges {
    @SuppressWarnings("ThreadLocalUsage") // one for each cache, and emptied when the transaction ends
    private final ThreadLocal<@Nullable Waiting> ofThread = new ThreadLocal<>();

    private final BiConsumer<List<Change>, Boolean> send;

    private static final class Waiting {
        final Map<ResolvedKey, Integer> calls = new HashMap<>();
        final List<Change> committed = new ArrayList<>();

        /** Null once the transaction of the latest call has ended. */
        @Nullable
        Object latestCall;
    }

    /** The sender is also told whether the changes were made in a transaction. */
    OpenChanges(BiConsumer<List<Change>, Boolean> send) {
        this.send = send;
    }

    /** Sends the changes after this thread's transaction commits or may have, and at once if there is none. */
    void add(List<Change> changes) {
        Waiting known = ofThread.get();
        Waiting waiting = known != null ? known : new Waiting();
        ofThread.set(waiting);
        boolean inTransaction = HostTransaction.isActive();
        Object call = new Object();
        waiting.latestCall = call;
        changes.forEach(change -> waiting.calls.merge(change.key(), 1, Integer::sum));
        try {
            HostTransaction.unlessRolledBack(() -> {
                waiting.committed.addAll(changes);
                if (call.equals(waiting.latestCall)) {
                    sendCommitted(waiting, inTransaction);
                }
            });
        } finally {
            HostTransaction.whenEnded(() -> end(waiting, call, changes, inTransaction));
        }
    }

    private void end(Waiting waiting, Object call, List<Change> changes, boolean inTransaction) {
        changes.forEach(change -> waiting.calls.computeIfPresent(change.key(), (key, n) -> n == 1 ? null : n - 1));
        if (waiting.calls.isEmpty()) {
            ofThread.remove();
        }
        if (waiting.latestCall == null || call.equals(waiting.latestCall)) {
            waiting.latestCall = null;
            sendCommitted(waiting, inTransaction);
        }
    }

    private void sendCommitted(Waiting waiting, boolean inTransaction) {
        List<Change> due = List.copyOf(waiting.committed);
        waiting.committed.clear();
        send.accept(due, inTransaction);
    }

    boolean isEmpty() {
        return ofThread.get() == null;
    }

    boolean contains(ResolvedKey key) {
        Waiting waiting = ofThread.get();
        return waiting != null && waiting.calls.containsKey(key);
    }
}
