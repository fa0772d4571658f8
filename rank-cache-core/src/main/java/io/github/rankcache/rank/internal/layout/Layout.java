package io.github.rankcache.rank.internal.layout;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A board's definition as Redis stores it. Every node obeys this one and not its own settings, so nodes with different
 * settings can run together.
 *
 * @param live the generation that is read; none until the first rebuild ends
 * @param next the generation that a rebuild fills; writes go to both
 * @param retired generations whose keys are still to be swept
 * @param needsCleanup whether a window was dropped, and its keys are still to be swept
 * @param hiding whether ids have ever been hidden
 */
public record Layout(
        @Nullable Generation live,
        @Nullable Generation next,
        List<String> retired,
        boolean needsCleanup,
        Hiding hiding) {
    /** How far a board is with hiding ids. */
    public enum Hiding {
        OFF,
        /** The board has a {@code hidden-query} that has not been read since Redis got the board. */
        AWAITING_QUERY,
        ON
    }

    /** Tells whether the windows use their side hashes, for hidden ids or for times, which makes a write more work. */
    public boolean usesSideHashes() {
        return hiding != Hiding.OFF
                || generations().stream().anyMatch(known -> known.rules().isTimed());
    }

    public Layout withHiding(Hiding value) {
        return new Layout(live, next, retired, needsCleanup, value);
    }

    public List<Generation> generations() {
        return Stream.of(live, next).filter(Objects::nonNull).toList();
    }

    /** Returns the generation with the most recent definition. */
    public Generation latest() {
        return requireNonNull(next != null ? next : live);
    }

    /** Returns the current state of a generation that is being built, or throws if it has been replaced. */
    public Generation stillNext(Generation generation) {
        if (next == null || !next.id().equals(generation.id())) {
            throw new RankCacheException("The rebuild was superseded by another, or Redis lost it");
        }
        return next;
    }

    Layout withLive(Generation changed) {
        return new Layout(changed, next, retired, needsCleanup, hiding);
    }

    /** Sets, replaces or abandons the generation being built. */
    public Layout withNext(@Nullable Generation other) {
        boolean same = next != null && other != null && next.id().equals(other.id());
        return new Layout(live, other, same ? retired : retiring(next), needsCleanup, hiding);
    }

    /** Gives the live generation as much of the next one's definition as it can take without a rebuild. */
    public Layout withoutWaitingForNext() {
        if (live == null || next == null) {
            return this;
        }
        Generation extended = live.with(next.windows().keySet(), next.zone());
        return withLive(
                extended.canFollow(next.rules())
                        ? extended.withRules(next.rules().withZone(extended.zone()))
                        : extended);
    }

    public Layout switched() {
        return new Layout(next, null, retiring(live), needsCleanup, hiding);
    }

    public Layout withNeedsCleanup(boolean value) {
        return new Layout(live, next, retired, value, hiding);
    }

    public Layout swept(String generation) {
        return new Layout(
                live,
                next,
                retired.stream().filter(id -> !id.equals(generation)).toList(),
                needsCleanup,
                hiding);
    }

    private List<String> retiring(@Nullable Generation old) {
        return old == null
                ? retired
                : Stream.concat(retired.stream(), Stream.of(old.id())).toList();
    }
}
