package io.github.rankcache.internal.follow;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The last pass of a check, as all nodes see it. Times are milliseconds, and moments are on Redis's clock.
 *
 * @param held for how long the last three passes held a connection, the latest first
 * @param took how long they took in all
 * @param checked when the last pass that succeeded began, or 0
 * @param corrected what all passes so far have corrected
 * @param problem why the last pass failed, or what it found wrong; empty if all is well
 */
record Pass(
        long ended, List<Long> held, List<Long> took, long checked, long corrected, boolean failed, String problem) {

    /** A pass that holds a connection for longer is a slow one. */
    static final long SLOW_MILLIS = 1000;

    static final Pass NONE = new Pass(0, List.of(0L, 0L, 0L), List.of(0L, 0L, 0L), 0, 0, false, "");

    static Pass parse(String text) {
        String[] words = text.split(" ", 7);
        return new Pass(
                Long.parseLong(words[0]),
                numbers(words[1]),
                numbers(words[2]),
                Long.parseLong(words[3]),
                Long.parseLong(words[4]),
                Boolean.parseBoolean(words[5]),
                words[6]);
    }

    /** Returns the stored form of the pass after this one, which Redis begins with the time. */
    String next(long heldNow, long tookNow, long checkedAt, long correctedNow, boolean failedNow, String problemNow) {
        return String.join(
                " ",
                lastThree(heldNow, held),
                lastThree(tookNow, took),
                Long.toString(failedNow ? checked : checkedAt),
                Long.toString(corrected + correctedNow),
                Boolean.toString(failedNow),
                problemNow);
    }

    long began() {
        return ended - took.get(0);
    }

    long usuallyHeld() {
        return usual(held);
    }

    long usuallyTook() {
        return usual(took);
    }

    /**
     * Passes on a cold JVM or behind a lock must not put off the next for minutes. So this is the shortest of three or,
     * if that much is at stake, the median.
     */
    private static long usual(List<Long> three) {
        List<Long> sorted = three.stream().sorted().toList();
        return sorted.get(sorted.get(1) > SLOW_MILLIS ? 1 : 0);
    }

    private static List<Long> numbers(String text) {
        return Stream.of(text.split(",", -1)).map(Long::valueOf).toList();
    }

    private static String lastThree(long latest, List<Long> earlier) {
        return Stream.concat(Stream.of(latest), earlier.stream())
                .limit(3)
                .map(String::valueOf)
                .collect(Collectors.joining(","));
    }
}
