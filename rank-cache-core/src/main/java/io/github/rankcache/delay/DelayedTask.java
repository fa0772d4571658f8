package io.github.rankcache.delay;

public record DelayedTask(String id, String payload, int attempt) {}
