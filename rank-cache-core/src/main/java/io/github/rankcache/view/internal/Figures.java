package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Activity;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/** What has happened to one counter's views on this node. */
final class Figures {
    final LongAdder bufferFull = new LongAdder();
    final LongAdder noRow = new LongAdder();
    final LongAdder inDoubt = new LongAdder();
    final LongAdder pointsDropped = new LongAdder();
    final LongAdder synced = new LongAdder();
    final Activity flushes;
    final Activity syncs;

    /** The views that waited in Redis when this node last looked. */
    volatile Backlog backlog = new Backlog(0, 0);

    record Backlog(long views, long oldestNanoTime) {
        Duration age() {
            return views == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - oldestNanoTime);
        }
    }

    Figures(Clock clock) {
        this.flushes = new Activity(clock);
        this.syncs = new Activity(clock);
    }
}
