package io.github.rankcache.sample;

import java.time.Instant;

/** An element of a post's list in the cache {@code recent-comments}. */
public record Comment(long id, String handle, String body, Instant createdAt) {}
