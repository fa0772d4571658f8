package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.write.Batch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Builds the call of {@code add-points.lua}. */
record AddPoints(Layouts layouts, BoardKeys keys) {
    static final String NEVER = "+inf";

    private static final Script SCRIPT = Script.load(AddPoints.class, "add-points.lua");

    /** Names a window's kind for the scripts. */
    static String kind(Window window) {
        return window instanceof Window.Bucketed ? "buckets" : window instanceof Window.Decay ? "decay" : "all";
    }

    /** Returns when the sweeper has to roll a window over, for the scripts. */
    static String overdue(Window window, Span span) {
        return window instanceof Window.Decay decay ? Long.toString(decay.overdue(span)) : NEVER;
    }

    /**
     * Sends a batch to the generations. It is a rebuild's if {@code fromSource}; otherwise a generation gets only the
     * points that its source does not give it.
     */
    Command command(
            Snapshot snapshot, List<Generation> generations, Batch<Write.Points> batch, boolean fromSource, long now) {
        long newest = 0;
        for (Write.Points points : batch.entries()) {
            newest = Math.max(newest, points.second);
        }
        Command command = layouts.command(SCRIPT, snapshot)
                .key(keys.writers())
                .arg(batch.writer())
                .arg(batch.sequence())
                .arg(newest)
                .arg(fromSource ? 1 : 0)
                .arg(generations.size());
        if (fromSource) {
            command.key(keys.erased());
        }
        for (Generation generation : generations) {
            Timeline timeline = new Timeline(generation, now);
            Map<String, Map<Long, Map<String, Double>>> scopes = group(
                    generation,
                    timeline,
                    batch.entries(),
                    points -> fromSource || !snapshot.isInSource(generation, points));
            command.key(keys.scopes(generation.id())).arg(generation.score().mode());
            addWindows(command, generation, timeline, now);
            command.arg(scopes.size());
            scopes.forEach((scope, runs) -> addScope(command, generation, timeline, scope, runs));
        }
        return command;
    }

    /** Returns stored values by scope, run and id. */
    private static Map<String, Map<Long, Map<String, Double>>> group(
            Generation generation, Timeline timeline, List<Write.Points> entries, Predicate<Write.Points> takes) {
        Map<String, Map<Long, Map<String, Double>>> scopes = new HashMap<>();
        Score score = generation.score();
        for (Write.Points points : entries) {
            if (takes.test(points)) {
                for (String scope : generation.targets(points.scope)) {
                    scopes.computeIfAbsent(scope, unused -> new HashMap<>())
                            .computeIfAbsent(timeline.run(points.second), unused -> new HashMap<>())
                            .merge(points.id, points.stored(score), score::combine);
                }
            }
        }
        return scopes;
    }

    private static void addWindows(Command command, Generation generation, Timeline timeline, long now) {
        command.arg(generation.windows().size());
        generation.windows().forEach((window, id) -> {
            Span span = window.span(now, generation.zone());
            long detail = window instanceof Window.Bucketed bucketed
                    ? timeline.keptFrom(bucketed.unit())
                    : window instanceof Window.Decay decay ? decay.halfLife() : 0;
            command.arg(id)
                    .arg(kind(window))
                    .arg(span.from())
                    .arg(span.to())
                    .arg(detail)
                    .arg(overdue(window, span));
        });
    }

    private void addScope(
            Command command,
            Generation generation,
            Timeline timeline,
            String scope,
            Map<Long, Map<String, Double>> runs) {
        command.key(keys.state(generation.id(), scope)).arg(scope).arg(runs.size());
        generation.windows().values().forEach(window -> command.keys(keys.window(generation.id(), window, scope)));
        Set<Bucket> buckets = new HashSet<>();
        runs.forEach((second, values) -> {
            buckets.addAll(timeline.buckets(second));
            command.arg(second).arg(values.size());
            values.forEach((id, value) -> command.arg(id).number(value));
        });
        command.arg(buckets.size());
        for (Bucket bucket : buckets) {
            Span span = bucket.span(generation.zone());
            command.key(keys.bucket(generation.id(), bucket, scope))
                    .arg(bucket.name())
                    .arg(span.from())
                    .arg(span.to())
                    .arg(generation.expiry(bucket));
        }
    }
}
