package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a scope has in Redis, as its state hash lists it.
 *
 * @param rev field {@code rev}: changes whenever the list of keys does; empty if the scope does not exist
 * @param buckets fields {@code b:<bucket>}
 * @param current fields {@code w:<window>}: the slot that is read
 * @param coming fields {@code n:<window>}: the slot that follows, while it is built and once it is ready. Only the
 *     scripts read the fields {@code h:<window>}, the latest hide or show that a window reflects.
 */
public record ScopeState(String rev, List<Bucket> buckets, Map<String, Slot> current, Map<String, Slot> coming) {
    /** Which of a window's two sorted sets holds which span. */
    public record Slot(String name, Span span, boolean ready) {
        static Slot parse(String text) {
            String[] words = text.split(" ", -1);
            return new Slot(
                    words[0], new Span(Long.parseLong(words[1]), Long.parseLong(words[2])), text.endsWith(" ready"));
        }

        /** Returns its name and span as the state hash stores them, before any progress. */
        public String head() {
            return name + " " + span.from() + " " + span.to();
        }
    }

    static ScopeState parse(Map<String, String> fields) {
        ScopeState state =
                new ScopeState(fields.getOrDefault("rev", ""), new ArrayList<>(), new HashMap<>(), new HashMap<>());
        fields.forEach((field, value) -> {
            String name = field.substring(2);
            switch (field.substring(0, 2)) {
                case "b:" -> state.buckets.add(Bucket.parse(name));
                case "w:" -> state.current.put(name, Slot.parse(value));
                case "n:" -> state.coming.put(name, Slot.parse(value));
                default -> {}
            }
        });
        return state;
    }

    public boolean exists() {
        return !rev.isEmpty();
    }

    /** Returns the windows that it lists and those that it may gain without a change of {@code rev}. */
    public Set<String> windows(Collection<String> defined) {
        Set<String> all = new TreeSet<>(defined);
        all.addAll(current.keySet());
        all.addAll(coming.keySet());
        return all;
    }
}
