/** Counts that go up and down, and end up in SQL. Start at {@link io.github.rankcache.counter.Counters}. */
@NullMarked
package io.github.rankcache.counter;

import org.jspecify.annotations.NullMarked;
