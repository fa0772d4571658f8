/** Answers {@code count} from Redis, and from the store where Redis has no total. */
@NullMarked
package io.github.rankcache.counter.internal.read;

import org.jspecify.annotations.NullMarked;
