package io.github.rankcache.rank;

import java.util.Map;

/**
 * One line of a ranking.
 *
 * @param rank from 1; ties share one
 * @param id the id as text
 * @param score its score in the window
 * @param details its row in the board's {@code details} cache, and its live count as {@code views} if the board names a
 *     counter; otherwise empty
 */
public record RankEntry(long rank, String id, double score, Map<String, Object> details) {}
