package io.github.rankcache.delay;

/**
 * One run of a scheduled task.
 *
 * @param id the id that it was scheduled under
 * @param payload the text that it was scheduled with
 * @param attempt 1 for the first run; for a dead task, the number of its last run
 */
public record DelayedTask(String id, String payload, int attempt) {}
