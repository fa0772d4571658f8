/** A counter's keys in Redis, and the scripts that hand a shard's views over to a sync. */
@NullMarked
package io.github.rankcache.counter.internal.layout;

import org.jspecify.annotations.NullMarked;
