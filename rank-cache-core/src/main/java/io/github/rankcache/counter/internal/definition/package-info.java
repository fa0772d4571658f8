/** The settings of a counter, validated. */
@NullMarked
package io.github.rankcache.counter.internal.definition;

import org.jspecify.annotations.NullMarked;
