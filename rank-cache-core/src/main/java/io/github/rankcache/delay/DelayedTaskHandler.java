package io.github.rankcache.delay;

public interface DelayedTaskHandler {
    String queue();

    void handle(DelayedTask task);
}
