/** How views are counted, read and synced. Not API. */
@NullMarked
package io.github.rankcache.counter.internal;

import org.jspecify.annotations.NullMarked;
