package io.github.rankcache.rank.internal;

/**
 * How an id's points become its score. Stored values ascend from best to worst, so one kind of read serves all three.
 */
public enum Score {
    SUM,
    HIGHEST,
    LOWEST;

    /** Turns points into the stored value, and back. */
    double flip(double value) {
        return (this == LOWEST ? value : -value) + 0.0;
    }

    /** Combines two stored values. */
    double combine(double a, double b) {
        return this == SUM ? round(a + b) : Math.min(a, b);
    }

    /** The same, as the scripts name it. */
    String mode() {
        return this == SUM ? "sum" : "min";
    }

    /** Rounds to six decimals, so that 0.1 + 0.2 is the very same double as 0.3. {@code scores.lua} does likewise. */
    static double round(double value) {
        return value == Math.rint(value) || Math.abs(value) >= 9e9 ? value : Math.floor(value * 1e6 + 0.5) / 1e6;
    }
}
