/** The implementation of delayed tasks. Not API. */
@NullMarked
package io.github.rankcache.delay.internal;

import org.jspecify.annotations.NullMarked;
