/** The background job that moves views from Redis to the store. */
@NullMarked
package io.github.rankcache.counter.internal.sync;

import org.jspecify.annotations.NullMarked;
