/** A private Redis on loopback, for the sample and the tests. */
@NullMarked
package io.github.rankcache.localredis;

import org.jspecify.annotations.NullMarked;
