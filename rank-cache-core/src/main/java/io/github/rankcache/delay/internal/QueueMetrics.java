package io.github.rankcache.delay.internal;

import io.github.rankcache.delay.internal.QueueStore.Counts;
import io.github.rankcache.internal.monitor.Activity;
import java.time.Clock;
import java.util.concurrent.atomic.LongAdder;

/** What this node has seen of one queue. */
final class QueueMetrics {
    final Activity attempts;
    final Activity polls;
    final LongAdder givenUp = new LongAdder();
    volatile Counts counts = Counts.NONE;

    QueueMetrics(Clock clock) {
        this.attempts = new Activity(clock);
        this.polls = new Activity(clock);
    }
}
