/** Plumbing that the features share. Not API. */
@NullMarked
package io.github.rankcache.internal;

import org.jspecify.annotations.NullMarked;
