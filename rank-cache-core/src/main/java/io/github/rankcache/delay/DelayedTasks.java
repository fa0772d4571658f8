package io.github.rankcache.delay;

import java.time.Duration;
import java.util.List;

public interface DelayedTasks {
    void schedule(String queue, String taskId, String payload, Duration delay);

    boolean cancel(String queue, String taskId);

    List<DelayedTask> dead(String queue, int count);
}
