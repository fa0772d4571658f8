/** Caches filled from SQL or from a bean. Start at {@link io.github.rankcache.cache.PreloadRegistry}. */
@NullMarked
package io.github.rankcache.cache;

import org.jspecify.annotations.NullMarked;
