package io.github.rankcache.rank.internal.layout;

/** The layout as it was at one moment. A script runs only while Redis still has its {@code version}. */
public record LayoutSnapshot(String version, Layout layout) {}
