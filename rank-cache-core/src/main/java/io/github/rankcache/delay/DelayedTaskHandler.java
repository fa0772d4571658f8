package io.github.rankcache.delay;

/**
 * Runs the tasks of one queue. Define it as a bean, one for each queue; every node that has the bean takes a share of
 * the tasks. It may depend on {@link DelayedTasks} and on the library's other services.
 */
public interface DelayedTaskHandler {
    /**
     * Names the queue. Asked once, at start-up.
     *
     * @return 1 to 100 ASCII letters, digits, dots, dashes, colons and underscores
     */
    String queue();

    /**
     * Runs one task. Returning completes it; throwing has it retried after a pause, up to
     * {@code rankcache.tasks.max-attempts} runs.
     *
     * <p>It is called on the library's threads, up to {@code rankcache.tasks.concurrency} at once, and outside any
     * transaction, so it may begin its own. It may take as long as it needs. A task runs again if its node dies before
     * Redis hears of the result, so running it twice must do no harm.
     *
     * @param task the task that is due
     */
    void handle(DelayedTask task);
}
