/** Keeps a board equal to its sources. */
@NullMarked
package io.github.rankcache.rank.internal.follow;

import org.jspecify.annotations.NullMarked;
