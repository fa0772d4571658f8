package io.github.rankcache.internal.monitor;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A board, counter, cache or queue, as the person on call sees it. */
public interface Monitored {
    /** Its name is also the tag that meters carry. */
    enum Kind {
        BOARD,
        COUNTER,
        CACHE,
        QUEUE
    }

    Kind kind();

    String name();

    /** Returns its figures; always the same ones. Reading them does no I/O. */
    List<Metric> metrics();

    /** Returns its recurring work by name, such as "flush" or "rebuild"; always the same ones. */
    Map<String, Activity> activities();

    /** Returns its size and whatever else is worth a look, as plain values. May ask Redis, and throw if that fails. */
    Map<String, Object> describe();

    /** Says what is late and why, if anything is. Does no I/O. */
    Optional<String> behind();

    /** Returns how the keys of a cache's values begin. */
    default Optional<String> valuePrefix() {
        return Optional.empty();
    }
}
