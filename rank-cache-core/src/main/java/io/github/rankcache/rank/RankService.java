package io.github.rankcache.rank;

import io.github.rankcache.RankCacheException;
import java.util.Set;

/** The boards defined under {@code rankcache.boards}. */
public interface RankService {
    /**
     * Returns a board's handle. It does no I/O, so it can be taken in a constructor and kept.
     *
     * @throws IllegalArgumentException if there is no such board; the message lists those there are
     */
    Board board(String name);

    /** Returns the names of all boards. */
    Set<String> names();

    /**
     * Returns once Redis has every write that this node made before the call.
     *
     * @throws RankCacheException if Redis does not take them in time; they stay buffered
     */
    void flush();

    /**
     * Compares a board and all its scopes with its {@code query} or {@code source}, and with the daily tables of the
     * counters that feed it, and returns once it equals them. Reads and writes go on meanwhile. A board with
     * {@code rebuild: auto} does this by itself.
     *
     * @return the number of events read
     * @throws IllegalArgumentException if the board has none of those sources
     * @throws RankCacheException if a source cannot be read
     */
    long rebuild(String name);
}
