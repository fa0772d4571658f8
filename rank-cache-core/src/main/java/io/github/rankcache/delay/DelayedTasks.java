package io.github.rankcache.delay;

import io.github.rankcache.RankCacheException;
import java.time.Duration;
import java.util.List;

/**
 * Tasks that wait in Redis and then run in a {@link DelayedTaskHandler}: at least once, never early, and on one node
 * while that node's lease holds. Thread-safe.
 *
 * <p>A queue needs no definition, and its handler may be in another application of the same namespace. Its name has 1
 * to 100 ASCII letters, digits, dots, dashes, colons and underscores. A task's id is any text of 1 to 512 characters.
 * One node's calls on a queue reach Redis in the order in which they take effect, each once.
 */
public interface DelayedTasks {
    /**
     * Schedules a task, in place of a waiting or dead one with the same id. If that id is running, the new task waits
     * for the run to end, and takes the place of its retries.
     *
     * <p>It returns once Redis has the task. If Redis does not take it within {@code rankcache.timeout}, it returns all
     * the same: the task stays in this process's memory, and is sent as soon as possible. Inside a Spring transaction
     * it takes effect after the commit, and never after a rollback.
     *
     * @param queue the queue's name
     * @param taskId unique within the queue
     * @param payload any text of up to 256 KiB in UTF-8
     * @param delay counted from this call and then by Redis's clock, up to 100 years; zero or less is due at once
     * @throws IllegalArgumentException if an argument is outside these limits
     * @throws RankCacheException if {@code rankcache.max-buffered} writes are unsent; the task is not scheduled
     */
    void schedule(String queue, String taskId, String payload, Duration delay);

    /**
     * Removes a task. A run that has begun goes on, but is not retried. A dead task is forgotten.
     *
     * <p>Inside a Spring transaction it takes effect after the commit, and never after a rollback. The result then only
     * tells whether the task is waiting now, without that transaction's own calls, and is false if Redis does not
     * answer.
     *
     * @param queue the queue's name
     * @param taskId the id that it was scheduled under
     * @return whether the task was waiting for a run
     * @throws RankCacheException outside a transaction, if Redis does not answer; the task may still be removed once it
     *     does, so call again to be sure
     */
    boolean cancel(String queue, String taskId);

    /**
     * Lists the tasks whose last attempt failed. A queue keeps the newest {@code rankcache.tasks.max-dead} of them.
     * Schedule one to run it again, or cancel it to forget it.
     *
     * @param queue the queue's name
     * @param count the most to return, from 0 to 10,000
     * @return the tasks, newest first
     * @throws RankCacheException if Redis does not answer
     */
    List<DelayedTask> dead(String queue, int count);
}
