/** Reads properties strictly. Not API. */
@NullMarked
package io.github.rankcache.autoconfigure.internal;

import org.jspecify.annotations.NullMarked;
