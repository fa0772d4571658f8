package io.github.rankcache.rank.internal;

/** A stretch of time in epoch seconds, from inclusive to exclusive. */
record Span(long from, long to) {
    boolean contains(long second) {
        return second >= from && second < to;
    }
}
