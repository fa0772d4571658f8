package io.github.rankcache.rank.internal;

import io.github.rankcache.rank.RankEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Joins entries with their rows and their live view counts. */
record Details(BoardDefinition definition) {
    /** Asks for no ids, which does no I/O but makes a cache or counter that does not exist stop start-up. */
    void check() {
        Stream.of(definition.details, definition.views)
                .filter(Objects::nonNull)
                .forEach(join -> Objects.requireNonNull(join.apply(List.of())));
    }

    /** Tells whether ids can turn out to have no row. */
    boolean hasRows() {
        return definition.details != null;
    }

    /**
     * Returns the first {@code limit} entries with their details, after leaving out those with no row if
     * {@code rowRequired}.
     */
    List<RankEntry> join(List<RankEntry> entries, boolean rowRequired, int limit) {
        Function<List<String>, Map<String, Map<String, Object>>> details = definition.details;
        Function<List<String>, Map<String, Long>> views = definition.views;
        if (entries.isEmpty() || (details == null && views == null)) {
            return entries;
        }
        Map<String, Map<String, Object>> rows = details == null ? Map.of() : details.apply(ids(entries));
        List<RankEntry> kept = entries.stream()
                .filter(entry -> !rowRequired || rows.containsKey(entry.id()))
                .limit(limit)
                .toList();
        Map<String, Long> counts = views == null || kept.isEmpty() ? Map.of() : views.apply(ids(kept));
        List<RankEntry> joined = new ArrayList<>(kept.size());
        for (RankEntry entry : kept) {
            Map<String, Object> row = rows.getOrDefault(entry.id(), Map.of());
            if (views != null) {
                row = new LinkedHashMap<>(row);
                row.put("views", counts.getOrDefault(entry.id(), 0L));
            }
            joined.add(new RankEntry(entry.rank(), entry.id(), entry.score(), Collections.unmodifiableMap(row)));
        }
        return joined;
    }

    private static List<String> ids(List<RankEntry> entries) {
        return entries.stream().map(RankEntry::id).toList();
    }
}
