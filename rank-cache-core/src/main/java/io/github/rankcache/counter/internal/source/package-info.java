/** Where totals are stored: a column of the application's table, or its {@code ViewStore} bean. */
@NullMarked
package io.github.rankcache.counter.internal.source;

import org.jspecify.annotations.NullMarked;
