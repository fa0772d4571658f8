/** What a node counts about its counters. */
@NullMarked
package io.github.rankcache.counter.internal.metrics;

import org.jspecify.annotations.NullMarked;
