package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.time.ZoneId;

/**
 * The settings that decide what a {@link Generation}'s stored scores mean.
 *
 * @param scopeColumn the column that gives points from views their scope; empty for none
 * @param viewHistory whether a rebuild loads the points from views
 */
public record Rules(Score score, Ties ties, ZoneId zone, boolean rollUp, String scopeColumn, boolean viewHistory) {
    Rules withZone(ZoneId other) {
        return new Rules(score, ties, other, rollUp, scopeColumn, viewHistory);
    }

    Rules withViewHistory(boolean value) {
        return new Rules(score, ties, zone, rollUp, scopeColumn, value);
    }

    /** Tells whether each value is stored with a time. */
    public boolean isTimed() {
        return score == Score.LATEST || ties == Ties.FIRST;
    }
}
