package io.github.rankcache.rank.internal.definition;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A counter whose live counts a board shows in its entries' details. */
public interface CountSource {
    /**
     * Asks Redis for the counts that will probably be needed, without waiting. The result returns the counts of the ids
     * that are really needed, and may be called several times. While SQL is down, it leaves out those that Redis lacks.
     */
    Function<List<String>, Map<String, Long>> send(List<String> likelyIds);
}
