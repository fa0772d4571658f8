package io.github.rankcache.rank.internal.write;

import io.github.rankcache.rank.internal.definition.Score;

/** A score as Redis stores it, and the time that goes with it on a board that keeps times. */
record StoredValue(double score, long millis) {
    /** Combines two values as {@code scores.lua} does. */
    StoredValue combine(Score kind, StoredValue other) {
        return switch (kind) {
            case SUM -> new StoredValue(Score.round(score + other.score), Math.max(millis, other.millis));
            case HIGHEST, LOWEST ->
                score < other.score || (score == other.score && millis < other.millis) ? this : other;
            case LATEST -> millis > other.millis || (millis == other.millis && score < other.score) ? this : other;
        };
    }

    /** Returns it as {@code scores.lua} parses it. */
    String text(boolean timed) {
        return timed ? score + " " + millis : Double.toString(score);
    }
}
