/** The way of a view from {@code record} to Redis. */
@NullMarked
package io.github.rankcache.counter.internal.write;

import org.jspecify.annotations.NullMarked;
