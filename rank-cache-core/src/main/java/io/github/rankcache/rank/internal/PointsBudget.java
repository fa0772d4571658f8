package io.github.rankcache.rank.internal;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says when a batch of points holds as much as one script should do: a few milliseconds on a large board, counted in
 * writes of one member.
 */
final class PointsBudget implements Predicate<Write> {
    private static final int BUDGET = 400;

    private final @Nullable Timeline timeline;
    private final int keysPerEvent;
    private final Set<String> scopes = new HashSet<>();
    private @Nullable String lastScope;
    private long lastRun;
    private final Set<Run> runs = new HashSet<>();
    private int spent;

    private record Run(String scope, long second) {}

    /** Takes the generations that will be written; with none known, assumes many windows. */
    PointsBudget(List<Generation> generations, long now) {
        this.timeline = generations.isEmpty() ? null : new Timeline(generations.get(generations.size() - 1), now);
        this.keysPerEvent = generations.isEmpty()
                ? 16
                : generations.stream()
                        .mapToInt(generation ->
                                new Timeline(generation, now).keysPerEvent() * (generation.rollUp() ? 2 : 1))
                        .sum();
    }

    @Override
    public boolean test(Write write) {
        if (!(write instanceof Write.Points points)) {
            return false;
        }
        spent += keysPerEvent;
        long run = timeline == null ? points.second : timeline.run(points.second);
        if (run != lastRun || !points.scope.equals(lastScope)) {
            lastRun = run;
            lastScope = points.scope;
            spent +=
                    (scopes.add(points.scope) ? 6 * keysPerEvent : 0) + (runs.add(new Run(points.scope, run)) ? 10 : 0);
        }
        return spent < BUDGET;
    }
}
