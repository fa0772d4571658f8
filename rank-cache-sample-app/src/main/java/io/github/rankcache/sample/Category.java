package io.github.rankcache.sample;

/** A row of the cache {@code offcuts-category}, which the table {@code cache_preload} defines. */
public record Category(String slug, String name, String blurb) {}
