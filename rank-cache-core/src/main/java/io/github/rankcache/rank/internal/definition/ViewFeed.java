package io.github.rankcache.rank.internal.definition;

import io.github.rankcache.internal.feed.ViewHistory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A counter whose views give a board points.
 *
 * @param history finds the counter, which is created after the boards; only for one that has a {@code daily-table}
 */
public record ViewFeed(
        String counter, double pointsPerView, @Nullable String dailyTable, Supplier<ViewHistory> history) {}
