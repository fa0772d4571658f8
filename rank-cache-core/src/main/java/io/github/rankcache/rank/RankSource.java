package io.github.rankcache.rank;

import java.time.Instant;
import java.util.stream.Stream;

/** Implemented by the application, for a board that follows something other than one SQL query. */
@FunctionalInterface
public interface RankSource {
    /**
     * Returns the events from {@code since}, inclusive, to {@code until}, exclusive, in any order. About once a minute
     * it is asked for the last minutes, and at most as often for everything. The stream is consumed inside one
     * transaction, which is rolled back, if the application has a transaction manager, and is then closed.
     */
    Stream<RankEvent> events(Instant since, Instant until);
}
