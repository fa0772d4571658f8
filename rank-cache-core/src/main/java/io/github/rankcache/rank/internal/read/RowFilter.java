package io.github.rankcache.rank.internal.read;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.internal.definition.DetailsSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows that one read has looked up, and the entries that it leaves out for want of one. For one thread. */
final class RowFilter {
    /** How many entries a list may pass over while SQL is down. */
    private static final int MAX_UNKNOWN = 1000;

    /** The most rows to look up at once in the mere expectation of further ids without one. */
    private static final int MAX_LOOK_AHEAD = 500;

    private final @Nullable Function<List<String>, DetailsSource.Rows> source;
    private final boolean skipsUnknown;
    private final Map<String, Map<String, Object>> found = new HashMap<>();
    private final Set<String> withoutRow = new HashSet<>();

    /** Ids that may have a row, which Redis lacks while SQL is down. They keep their ranks. */
    private final Set<String> unknown = new HashSet<>();

    private boolean partial;

    /** Takes a null {@code source} for a board without details. */
    RowFilter(@Nullable Function<List<String>, DetailsSource.Rows> source, boolean skipsUnknown) {
        this.source = source;
        this.skipsUnknown = skipsUnknown;
    }

    /** Looks up those of the ids that are new to this read. */
    void lookUp(List<String> ids) {
        if (source == null) {
            return;
        }
        List<String> wanted = ids.stream()
                .filter(id -> !found.containsKey(id) && !withoutRow.contains(id) && !unknown.contains(id))
                .toList();
        if (!wanted.isEmpty()) {
            DetailsSource.Rows rows = source.apply(wanted);
            partial |= rows.partial();
            found.putAll(rows.found());
            wanted.stream().filter(id -> !found.containsKey(id)).forEach((rows.partial() ? unknown : withoutRow)::add);
        }
    }

    /** Returns the first entries that are not left out. It looks up few rows beyond those. */
    List<RankEntry> first(List<RankEntry> entries, int count) {
        if (source == null) {
            return entries;
        }
        List<RankEntry> kept = new ArrayList<>();
        for (int at = 0; at < entries.size() && kept.size() < count; ) {
            int ahead = Math.min(3 * (withoutRow.size() + unknown.size()), MAX_LOOK_AHEAD);
            List<RankEntry> some = entries.subList(at, Math.min(at + count - kept.size() + ahead, entries.size()));
            if (!hasGivenUp()) {
                lookUp(ids(some));
            }
            some.stream()
                    .filter(entry -> found.containsKey(entry.id()) || (!skipsUnknown && unknown.contains(entry.id())))
                    .limit(count - kept.size())
                    .forEach(kept::add);
            at += some.size();
        }
        return kept;
    }

    /** Returns an id's entry between as many others on each side as are not left out, or nothing if it is left out. */
    List<RankEntry> around(List<RankEntry> entries, String id, int eachSide) {
        List<String> ids = ids(entries);
        int at = ids.indexOf(id);
        if (at < 0) {
            return List.of();
        }
        lookUp(ids.subList(Math.max(at - eachSide, 0), Math.min(at + eachSide + 1, ids.size())));
        if (lacksRow(id)) {
            return List.of();
        }
        List<RankEntry> before = new ArrayList<>(entries.subList(0, at));
        Collections.reverse(before);
        List<RankEntry> kept = new ArrayList<>(first(before, eachSide));
        Collections.reverse(kept);
        kept.addAll(first(entries.subList(at, entries.size()), eachSide + 1));
        return kept;
    }

    /** Tells whether so many rows are unknown that a list should look no further. */
    boolean hasGivenUp() {
        return skipsUnknown && unknown.size() >= MAX_UNKNOWN;
    }

    boolean lacksRow(String id) {
        return withoutRow.contains(id);
    }

    /** Returns those of the entries that are known to have no row. */
    List<RankEntry> withoutRow(List<RankEntry> entries) {
        return withoutRow.isEmpty()
                ? List.of()
                : entries.stream().filter(entry -> lacksRow(entry.id())).toList();
    }

    /** Returns how many entries were passed over although they may have a row. */
    int skippedUnknown() {
        return skipsUnknown ? unknown.size() : 0;
    }

    boolean isPartial() {
        return partial;
    }

    Map<String, Object> row(String id) {
        return found.getOrDefault(id, Map.of());
    }

    /** Gives entries the ranks that they have without some others. Both lists are best first. */
    static List<RankEntry> rankedWithout(List<RankEntry> entries, List<RankEntry> leftOut) {
        if (leftOut.isEmpty()) {
            return entries;
        }
        List<RankEntry> ranked = new ArrayList<>(entries.size());
        int better = 0;
        for (RankEntry entry : entries) {
            while (better < leftOut.size() && leftOut.get(better).rank() < entry.rank()) {
                better++;
            }
            ranked.add(new RankEntry(entry.rank() - better, entry.id(), entry.score(), entry.details()));
        }
        return ranked;
    }

    static List<String> ids(List<RankEntry> entries) {
        return entries.stream().map(RankEntry::id).toList();
    }
}
