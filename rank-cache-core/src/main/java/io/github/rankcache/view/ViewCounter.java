package io.github.rankcache.view;

import io.github.rankcache.RankCacheException;
import java.util.Set;

/**
 * The view counters defined under {@code rankcache.views}. Thread-safe.
 *
 * <pre>{@code
 * Views posts = viewCounter.views("post");
 * posts.record(postId, userId);
 * long total = posts.count(postId);
 * }</pre>
 */
public interface ViewCounter {
    /**
     * Returns a counter. Does no I/O, so it can be called in a constructor, and the result kept.
     *
     * @param name the counter's name
     * @return its handle
     * @throws IllegalArgumentException if there is no such counter; the message lists those that exist
     */
    Views views(String name);

    /**
     * Lists the counters.
     *
     * @return their names
     */
    Set<String> names();

    /**
     * Waits until Redis has every view recorded on this node so far, and hands their points to the boards.
     *
     * @throws RankCacheException if Redis fails; the views stay buffered and are sent later
     */
    void flush();
}
