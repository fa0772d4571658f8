package io.github.rankcache.rank.internal.write;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.Rules;
import org.jspecify.annotations.Nullable;

/** A score as Redis stores it, and the time that goes with it on a board that keeps times. */
public record StoredValue(double score, long millis) {

    /** Returns the value of one event. The time of a sum is that of its newest positive event. */
    public static StoredValue of(Rules rules, double points, long millis) {
        double rounded = Score.round(points);
        boolean hasTime = rules.isTimed() && (rules.score() != Score.SUM || rounded > 0);
        return new StoredValue(rules.score().flip(rounded), hasTime ? millis : 0);
    }

    public static StoredValue parse(String text) {
        int space = text.indexOf(' ');
        return space < 0
                ? new StoredValue(Double.parseDouble(text), 0)
                : new StoredValue(
                        Double.parseDouble(text.substring(0, space)), Long.parseLong(text.substring(space + 1)));
    }

    /** Tells whether two values, which may be missing, are stored alike. A sum of 0 is stored only for its time. */
    public static boolean isSame(Score kind, @Nullable StoredValue a, @Nullable StoredValue b) {
        if (a == null || b == null) {
            StoredValue other = a == null ? b : a;
            return other == null || (kind == Score.SUM && other.score == 0 && other.millis == 0);
        }
        return a.score == b.score && a.millis == b.millis;
    }

    /**
     * Combines two values as {@code scores.lua} does, except that a source's rows have no order: of two latest values
     * for the same time, the higher counts.
     */
    public StoredValue combine(Score kind, StoredValue other) {
        return switch (kind) {
            case SUM -> new StoredValue(Score.round(score + other.score), Math.max(millis, other.millis));
            case HIGHEST, LOWEST ->
                score < other.score || (score == other.score && millis < other.millis) ? this : other;
            case LATEST -> millis > other.millis || (millis == other.millis && score < other.score) ? this : other;
        };
    }

    /** Returns it as {@code scores.lua} parses it. */
    public String text(boolean timed) {
        return timed ? score + " " + millis : Double.toString(score);
    }
}
