package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.window.Window;
import java.util.Collection;
import java.util.Set;

/**
 * What the checks of a {@link Generation} have done, and what they still have to do.
 *
 * @param due whether a changed definition waits for a check
 * @param checkedAt the epoch second of the last check that was due, scheduled or asked for
 * @param unfilled windows that were added, and cannot be read before the next check
 * @param historyFrom the first day, since 1970, for which the daily tables have every view; {@link #UNKNOWN} if that is
 *     the day after their oldest
 */
public record Checks(
        boolean due, long checkedAt, Set<Window> unfilled, Split split, long historyFrom, Upgrade upgrade) {

    public static final long UNKNOWN = -1;

    static final Checks NEW = new Checks(false, 0, Set.of(), Split.DONE, 0, Upgrade.DONE);

    /** Which of the stored points are from views, and have yet to be kept apart from those of the events. */
    public enum Split {
        DONE,
        /** Those that the events do not explain. */
        REST,
        ALL
    }

    /** A board from before following may hold points whose rows were deleted on purpose. */
    public enum Upgrade {
        DONE,
        /** Nobody has looked yet whether following would take points away. */
        PENDING,
        /** It would, so the board does not follow until the user decides. */
        HELD
    }

    public Checks withDue(boolean value) {
        return new Checks(value, checkedAt, unfilled, split, historyFrom, upgrade);
    }

    public Checks withSplit(Split value) {
        return new Checks(due, checkedAt, unfilled, value, historyFrom, upgrade);
    }

    public Checks withUpgrade(Upgrade value) {
        return new Checks(due, checkedAt, unfilled, split, historyFrom, value);
    }

    Checks withUnfilled(Collection<Window> windows) {
        return new Checks(due, checkedAt, Set.copyOf(windows), split, historyFrom, upgrade);
    }

    Checks withHistoryFrom(long day) {
        return new Checks(due, checkedAt, unfilled, split, day, upgrade);
    }

    /** Notes a check of these windows. */
    public Checks done(long second, Collection<Window> windows) {
        return new Checks(false, second, unfilled, split, historyFrom, upgrade)
                .withUnfilled(unfilled.stream()
                        .filter(window -> !windows.contains(window))
                        .toList());
    }

    /** Tells whether readers wait for a check, or would get scores of an earlier definition without one. */
    public boolean isAwaited() {
        return due || !unfilled.isEmpty();
    }
}
