/** The implementation of locks. Not API. */
@NullMarked
package io.github.rankcache.lock.internal;

import org.jspecify.annotations.NullMarked;
