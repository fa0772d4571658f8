package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.time.ZoneId;

/**
 * The settings that decide what a {@link Generation}'s stored scores mean.
 *
 * @param scopeColumn the column that gives points from views their scope; empty for none
 */
public record Rules(Score score, Ties ties, ZoneId zone, boolean rollUp, String scopeColumn, Sources sources) {

    /**
     * Where the points come from.
     *
     * @param fingerprint changes with any of their settings
     * @param events whether there is a {@code query} or a {@code source}
     * @param views whether a counter feeds the board
     * @param dailyTables names the tables that hold all of those views; empty if some are in none
     */
    public record Sources(String fingerprint, boolean events, boolean views, String dailyTables) {

        /** Formats 1 and 2 do not say. */
        static final String UNKNOWN = "?";

        boolean isMixed() {
            return events && views;
        }
    }

    Rules withZone(ZoneId other) {
        return new Rules(score, ties, other, rollUp, scopeColumn, sources);
    }

    /** Returns the id of a sorted set's member. With {@code ties: first}, a time of 13 digits comes before it. */
    public String idOf(String member) {
        return ties == Ties.FIRST ? member.substring(13) : member;
    }

    /** Tells whether each value is stored with a time. */
    public boolean isTimed() {
        return score == Score.LATEST || ties == Ties.FIRST;
    }
}
