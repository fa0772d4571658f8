/** Writes that are merged in memory, sent in batches and applied once. Not API. */
@NullMarked
package io.github.rankcache.internal.write;

import org.jspecify.annotations.NullMarked;
