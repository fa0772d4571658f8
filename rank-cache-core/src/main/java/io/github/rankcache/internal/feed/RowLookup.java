package io.github.rankcache.internal.feed;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.sql.ConnectionLimit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A cache, as a board asks it in the background which ids have a row. The defaults fit one of which nothing is known,
 * such as a cache from the application's own registry.
 */
public interface RowLookup {
    /** Tells for each id whether it has a row, and leaves out those for which that cannot be known yet. */
    Map<String, Boolean> haveRows(List<String> ids, StopToken stop);

    /** Tells whether Redis has been given every row, so that asking for a whole board costs the source little. */
    default boolean holdsAllRows() {
        return false;
    }

    /** Tells whether {@link #haveRows} may call one of the host's beans. */
    default boolean callsBean() {
        return true;
    }

    /** Returns the connections that {@link #haveRows} uses. */
    default ConnectionLimit pool() {
        return ConnectionLimit.NONE;
    }

    /** Has the id of each {@code refresh} and {@code evict} on this node handed over, on the caller's thread. */
    default void onChange(Consumer<String> listener) {}
}
