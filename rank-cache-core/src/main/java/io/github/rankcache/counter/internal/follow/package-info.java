/** Keeps a count column equal to the rows that it counts. */
@NullMarked
package io.github.rankcache.counter.internal.follow;

import org.jspecify.annotations.NullMarked;
