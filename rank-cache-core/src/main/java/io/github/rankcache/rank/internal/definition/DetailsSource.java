package io.github.rankcache.rank.internal.definition;

import io.github.rankcache.internal.feed.RowLookup;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The cache whose rows are a board's details. The starter implements it, since boards and caches do not know each
 * other.
 */
public interface DetailsSource {
    /**
     * Asks Redis for the rows that will probably be needed, without blocking. The result returns the rows of the ids
     * that are really needed, and may be called several times.
     */
    Function<List<String>, Rows> send(List<String> likelyIds);

    /** Returns the cache as checks ask it. By default they read its rows as anyone does. */
    default RowLookup lookup() {
        return (ids, stop) -> {
            Rows rows = stop.holdingConnection(() -> send(List.of()).apply(ids));
            return ids.stream()
                    .filter(id -> !rows.partial() || rows.found().containsKey(id))
                    .collect(Collectors.toMap(id -> id, rows.found()::containsKey));
        };
    }

    /**
     * The rows that were found, by id.
     *
     * @param partial true if ids that were left out may have a row, as when SQL is down
     */
    record Rows(Map<String, Map<String, Object>> found, boolean partial) {}
}
