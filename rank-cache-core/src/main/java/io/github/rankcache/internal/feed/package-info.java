/** What counters and boards know of each other. */
@NullMarked
package io.github.rankcache.internal.feed;

import org.jspecify.annotations.NullMarked;
