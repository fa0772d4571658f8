package io.github.rankcache.rank;

import java.time.Instant;
import java.util.stream.Stream;

/** Implemented by the application, to rebuild a board from something other than one SQL query. */
@FunctionalInterface
public interface RankSource {
    /**
     * Returns the events from {@code since}, inclusive, to {@code until}, exclusive, in any order. The stream is
     * consumed inside one read-only transaction, if the application has a transaction manager, and then closed.
     */
    Stream<RankEvent> events(Instant since, Instant until);
}
