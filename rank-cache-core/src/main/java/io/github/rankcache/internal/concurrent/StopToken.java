package io.github.rankcache.internal.concurrent;

import io.github.rankcache.RankCacheException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** Tells long work when to stop, and lets it show that it is making progress. */
public interface StopToken {
    /** For work that no job runs. */
    StopToken NEVER = new StopToken() {
        @Override
        public void checkpoint() {}

        @Override
        public Runnable onAbandon(Runnable cleanUp) {
            return () -> {};
        }
    };

    /**
     * Notes progress. It is cheap enough to call for every row.
     *
     * @throws CancellationException if the application is stopping, or the work was abandoned
     * @throws RankCacheException if the work has lost its lease
     */
    void checkpoint();

    /** Runs {@code cleanUp}, on another thread, if the work hangs and is abandoned. Returns what unregisters it. */
    Runnable onAbandon(Runnable cleanUp);

    /** Runs work that holds one of the host's connections, which counts against {@code follow-budget}. */
    default <T> T holdingConnection(Supplier<T> work) {
        return work.get();
    }

    /** Tells whether nobody writes while the work runs, as in a test, so that it need not wait for late writes. */
    default boolean isAlone() {
        return false;
    }

    /** Waits, which counts as progress, or throws as {@link #checkpoint} does. */
    default void pause(Duration time) {
        Deadline end = Deadline.after(time);
        for (checkpoint(); !end.hasPassed(); checkpoint()) {
            Threads.sleep(Duration.ofNanos(Math.min(end.remainingNanos(), 50_000_000)));
        }
    }
}
