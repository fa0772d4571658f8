package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.internal.read.LenientReader;
import io.github.rankcache.internal.feed.RowLookup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads the rows that a board shows as its entries' details. While the cache's source is down, it answers with the rows
 * that Redis has.
 */
public final class DetailsReader {
    private final PreloadedCache<?> cache;

    /** A read that has been sent. */
    public interface Pending {
        /**
         * Returns the rows of these ids, and fetches only those that were not sent. It may be called again.
         *
         * @throws io.github.rankcache.RedisUnavailableException if neither Redis nor the source answers
         */
        Rows finish(List<String> ids);
    }

    /**
     * The rows that were found, in the order asked.
     *
     * @param partial true if ids were left out because the source is down or late
     */
    public record Rows(Map<String, Map<String, Object>> found, boolean partial) {}

    private DetailsReader(PreloadedCache<?> cache) {
        this.cache = cache;
    }

    /**
     * Takes a cache that is read as {@code Map}. One from the application's own registry is simply asked for all ids.
     */
    public static DetailsReader of(PreloadedCache<?> cache) {
        return new DetailsReader(cache);
    }

    /** Sends the read for the ids that will probably be needed. It does not block, and a failure shows only later. */
    public Pending send(List<String> likelyIds) {
        Function<List<String>, LenientReader.Result> finish = cache instanceof TypedCache<?> ours
                ? ours.send(likelyIds)
                : ids -> new LenientReader.Result(new LinkedHashMap<>(cache.getAll(ids)), false);
        return ids -> rows(finish.apply(ids));
    }

    /** Returns the way to ask for rows in the background, which only our own caches have. */
    public Optional<RowLookup> lookup() {
        return cache instanceof TypedCache<?> ours ? Optional.of(ours.rows()) : Optional.empty();
    }

    @SuppressWarnings("unchecked") // the cache is read as Map
    private static Rows rows(LenientReader.Result result) {
        return new Rows((Map<String, Map<String, Object>>) (Map<String, ?>) result.found(), result.partial());
    }
}
