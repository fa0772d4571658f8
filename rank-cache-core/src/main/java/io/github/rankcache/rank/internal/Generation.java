package io.github.rankcache.rank.internal;

import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/**
 * One complete set of a board's keys, and the definition that they follow. A rebuild fills a new one.
 *
 * @param windows each window's name in keys, by window. A window that is dropped and added again gets a new one, and so
 *     never meets stale keys.
 * @param cutoff the epoch second before which events come from the source; 0 if none do
 * @param queriedAt Redis's time in microseconds when the source was asked; 0 until then
 */
record Generation(
        String id, Score score, ZoneId zone, boolean rollUp, Map<Window, String> windows, long cutoff, long queriedAt) {
    /** How far ahead an event may be, and so how far apart nodes' clocks may be. */
    static final long CLOCK_TOLERANCE_SECONDS = 300;

    static Generation create(Score score, ZoneId zone, boolean rollUp, Collection<Window> windows, long cutoff) {
        return new Generation(token(), score, zone, rollUp, Map.of(), cutoff, 0).with(windows);
    }

    /** Returns a short name that never repeats, even after Redis has lost everything. */
    static String token() {
        return Long.toString(ThreadLocalRandom.current().nextLong(1L << 46), 36);
    }

    /** Returns an empty generation of the same definition. */
    Generation successor(long newCutoff) {
        return create(score, zone, rollUp, windows.keySet(), newCutoff);
    }

    /** Adds those windows that it lacks and can have. */
    Generation with(Collection<Window> more) {
        Map<Window, String> all = new LinkedHashMap<>(windows);
        more.stream()
                .filter(this::lacks)
                .forEach(window -> all.put(window, window.name() + "." + token().substring(0, 3)));
        return new Generation(id, score, zone, rollUp, all, cutoff, queriedAt);
    }

    Generation keeping(Predicate<Window> wanted) {
        Map<Window, String> kept = new LinkedHashMap<>(windows);
        kept.keySet().removeIf(wanted.negate());
        return new Generation(id, score, zone, rollUp, kept, cutoff, queriedAt);
    }

    Generation queried(long micros) {
        return new Generation(id, score, zone, rollUp, windows, cutoff, micros);
    }

    boolean lacks(Window window) {
        return !windows.containsKey(window) && (score == Score.SUM || !(window instanceof Window.Decay));
    }

    boolean hasSameDefinition(Generation other) {
        return score == other.score
                && zone.equals(other.zone)
                && rollUp == other.rollUp
                && windows.keySet().equals(other.windows.keySet());
    }

    /** Returns how many buckets of a unit its windows look back over; 0 if none uses it. */
    int reach(Unit unit) {
        int reach = 0;
        for (Window window : windows.keySet()) {
            if (window instanceof Window.Bucketed bucketed && bucketed.unit() == unit) {
                reach = Math.max(reach, bucketed.reach());
            }
        }
        return reach;
    }

    /**
     * Returns where the oldest bucket worth keeping begins. It is one before the windows' own, as a rollover subtracts
     * that one.
     */
    long keptFrom(Unit unit, long now) {
        return unit.start(unit.index(now - CLOCK_TOLERANCE_SECONDS, zone) - reach(unit), zone);
    }

    /** Returns the first second at which a bucket is no longer kept. */
    long expiry(Bucket bucket) {
        return bucket.unit().start(bucket.index() + reach(bucket.unit()) + 1, zone) + CLOCK_TOLERANCE_SECONDS;
    }

    /** Returns the scopes that a write to one scope goes to. */
    List<String> targets(String scope) {
        return rollUp && !scope.equals(BoardKeys.ROOT) ? List.of(scope, BoardKeys.ROOT) : List.of(scope);
    }
}
