package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.BucketUnit;
import io.github.rankcache.rank.internal.window.Window;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One complete set of a board's keys, and the definition that they follow. A rebuild fills a new one.
 *
 * @param windows the name that each window has in keys. A window that is dropped and added again gets a new name, so it
 *     never finds its old keys.
 * @param cutoff the epoch second before which events come from the source; 0 if none do
 * @param queriedAt Redis's time in microseconds when the first source was queried; 0 until then
 * @param viewsQueriedAt the same for the history of each feeding counter, by the counter's name
 */
public record Generation(
        String id,
        Rules rules,
        Map<Window, String> windows,
        long cutoff,
        long queriedAt,
        Map<String, Long> viewsQueriedAt) {
    /** How far ahead an event may be, and so how far apart nodes' clocks may be. */
    public static final long CLOCK_TOLERANCE_SECONDS = 300;

    static Generation create(Rules rules, Collection<Window> windows, long cutoff) {
        return new Generation(randomId(), rules, Map.of(), cutoff, 0, Map.of()).with(windows);
    }

    /** Returns a short name that never repeats, even after Redis has lost everything. */
    public static String randomId() {
        return Long.toString(ThreadLocalRandom.current().nextLong(1L << 46), 36);
    }

    public Score score() {
        return rules.score();
    }

    /** Tells the scripts that fill a window how to combine its buckets. */
    public String mode(Window window) {
        return window instanceof Window.Decay ? "decay" : score().mode();
    }

    public ZoneId zone() {
        return rules.zone();
    }

    Generation withRules(Rules other) {
        return new Generation(id, other, windows, cutoff, queriedAt, viewsQueriedAt);
    }

    /** Returns an empty generation of the same definition. */
    public Generation successor(long newCutoff) {
        return create(rules, windows.keySet(), newCutoff);
    }

    /** Adds the windows that it lacks, except those that its rules do not allow. */
    Generation with(Collection<Window> more) {
        Map<Window, String> all = new LinkedHashMap<>(windows);
        more.stream()
                .filter(this::lacks)
                .forEach(window ->
                        all.put(window, window.storedName() + "." + randomId().substring(0, 3)));
        return new Generation(id, rules, all, cutoff, queriedAt, viewsQueriedAt);
    }

    public Generation keeping(Predicate<Window> wanted) {
        Map<Window, String> kept = new LinkedHashMap<>(windows);
        kept.keySet().removeIf(wanted.negate());
        return new Generation(id, rules, kept, cutoff, queriedAt, viewsQueriedAt);
    }

    /** Notes when a counter's history, or with null the board's own source, was queried. An earlier note stays. */
    public Generation queried(@Nullable String counter, long micros) {
        Map<String, Long> views = new HashMap<>(viewsQueriedAt);
        if (counter != null) {
            views.putIfAbsent(counter, micros);
        }
        return new Generation(id, rules, windows, cutoff, queriedAt == 0 ? micros : queriedAt, views);
    }

    /** Tells whether the stored scores stay valid under other rules, which then apply to later writes. */
    boolean canFollow(Rules other) {
        return score() == other.score()
                && rules.ties() == other.ties()
                && (reach(BucketUnit.DAY) == 0
                        || zone().getRules().equals(other.zone().getRules()));
    }

    /** Adds windows. A generation that has no days yet takes the zone of the node that adds them. */
    Generation with(Collection<Window> more, ZoneId zone) {
        Generation extended = with(more);
        return reach(BucketUnit.DAY) == 0 && extended.reach(BucketUnit.DAY) > 0
                ? extended.withRules(rules.withZone(zone))
                : extended;
    }

    boolean lacks(Window window) {
        return !windows.containsKey(window)
                && ((score() == Score.SUM && !rules.isTimed()) || !(window instanceof Window.Decay));
    }

    public boolean hasSameDefinition(Generation other) {
        return rules.equals(other.rules) && windows.keySet().equals(other.windows.keySet());
    }

    /** Returns how many buckets of a unit its windows look back over; 0 if none uses it. */
    public int reach(BucketUnit unit) {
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
    public long keptFrom(BucketUnit unit, long now) {
        return unit.start(unit.index(now - CLOCK_TOLERANCE_SECONDS, zone()) - reach(unit), zone());
    }

    /**
     * Returns the oldest second that a rebuild must load for the windows other than {@code all}, if there are any. It
     * covers every kept bucket, since a window that is added later relies on them.
     */
    public OptionalLong oldestNeeded(long now) {
        return windows.keySet().stream()
                .filter(window -> !(window instanceof Window.All))
                .mapToLong(window -> window instanceof Window.Bucketed bucketed
                        ? keptFrom(bucketed.unit(), now)
                        : Math.max(window.oldest(now, zone()), 0))
                .min();
    }

    public boolean hasAllTime() {
        return windows.containsKey(new Window.All());
    }

    /** Returns the first second at which a bucket is no longer kept. */
    public long expiry(Bucket bucket) {
        return bucket.unit().start(bucket.index() + reach(bucket.unit()) + 1, zone()) + CLOCK_TOLERANCE_SECONDS;
    }

    /** Returns the scopes that a write to one scope goes to. */
    public List<String> targets(String scope) {
        return rules.rollUp() && !scope.equals(BoardKeys.ROOT) ? List.of(scope, BoardKeys.ROOT) : List.of(scope);
    }
}
