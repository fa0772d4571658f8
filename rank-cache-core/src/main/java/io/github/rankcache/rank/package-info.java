/** Rankings over time. Start at {@link io.github.rankcache.rank.RankService}. */
@NullMarked
package io.github.rankcache.rank;

import org.jspecify.annotations.NullMarked;
