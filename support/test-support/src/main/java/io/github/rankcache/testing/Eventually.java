package io.github.rankcache.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Polling that is quick on an idle machine and patient on a loaded one. */
public final class Eventually {

    private Eventually() {}

    /** Polls on the calling thread, at once and then every 20 ms, for up to a minute. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1));
    }
}
