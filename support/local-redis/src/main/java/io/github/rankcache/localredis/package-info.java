/** A private Redis on loopback, for rank-cache-test. Not API. */
@NullMarked
package io.github.rankcache.localredis;

import org.jspecify.annotations.NullMarked;
