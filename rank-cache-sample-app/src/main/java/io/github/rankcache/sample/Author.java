package io.github.rankcache.sample;

/** A hash in the cache {@code author}. */
public record Author(String handle, String name, String bio, int postCount) {}
