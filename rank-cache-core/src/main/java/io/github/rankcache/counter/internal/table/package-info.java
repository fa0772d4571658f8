/** Adds a batch of views to the application's table, without waiting for the application's transactions. */
@NullMarked
package io.github.rankcache.counter.internal.table;

import org.jspecify.annotations.NullMarked;
