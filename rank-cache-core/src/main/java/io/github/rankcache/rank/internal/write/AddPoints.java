package io.github.rankcache.rank.internal.write;

import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import io.github.rankcache.rank.internal.layout.LayoutStore;
import io.github.rankcache.rank.internal.layout.ScopeState;
import io.github.rankcache.rank.internal.layout.ScriptCall;
import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.Span;
import io.github.rankcache.rank.internal.window.Window;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Sends a batch of points to {@code add-points.lua}. */
public record AddPoints(Redis redis, Clock clock, LayoutStore layouts, BoardKeys keys) {

    private static final Script SCRIPT = Script.load(AddPoints.class, "add-points.lua");

    /** Writes callers' points to every generation, except where a generation's source includes them. */
    CompletableFuture<Reply> write(Batch<Points> batch, MergePeriods periods) {
        return layouts.run(snapshot -> {
            long sent = System.nanoTime();
            return redis.submit(command(snapshot, snapshot.layout().generations(), batch, false))
                    .thenApply(reply -> {
                        if (!LayoutStore.isStale(reply)) {
                            periods.confirm(snapshot, sent);
                        }
                        return reply;
                    });
        });
    }

    /** Writes a source's points to the generation that is being built; to its {@code all} window only if so asked. */
    public CompletableFuture<Reply> load(Generation next, Batch<Points> batch, boolean toAllTime) {
        return layouts.run(snapshot -> {
            Generation target =
                    snapshot.layout().stillNext(next).keeping(window -> toAllTime || !(window instanceof Window.All));
            return redis.submit(command(snapshot, List.of(target), batch, true));
        });
    }

    /** Returns the limit for one batch to these generations. */
    public Predicate<BoardWrite> newBudget(List<Generation> generations) {
        LayoutSnapshot known = layouts.lastSeen();
        return new WriteBudget(
                generations,
                known != null && known.layout().usesSideHashes(),
                clock.instant().getEpochSecond());
    }

    private Command command(
            LayoutSnapshot snapshot, List<Generation> generations, Batch<Points> batch, boolean fromSource) {
        long now = clock.instant().getEpochSecond();
        long newest = 0;
        for (Points points : batch.entries()) {
            newest = Math.max(newest, points.second);
        }
        ScriptCall call = layouts.call(SCRIPT, snapshot, keys.writers(), keys.erased());
        List<Map<String, ?>> described = new ArrayList<>();
        for (Generation generation : generations) {
            List<Points> taken = batch.entries().stream()
                    .filter(points -> fromSource || !points.isInSource(snapshot, generation))
                    .toList();
            described.add(describe(call, generation, taken, now));
        }
        return call.with(Map.of(
                "writer", batch.writer(),
                "sequence", batch.sequence(),
                "newest", newest,
                "fromSource", fromSource,
                "generations", described));
    }

    private Map<String, ?> describe(ScriptCall call, Generation generation, List<Points> entries, long now) {
        KeptBuckets kept = new KeptBuckets(generation, now);
        List<Map<String, ?>> windows = new ArrayList<>();
        generation.windows().forEach((window, id) -> {
            Span span = window.span(now, generation.zone());
            windows.add(Map.of(
                    "id", id,
                    "kind", window.kind(),
                    "head", new ScopeState.Slot("a", span, false).head(),
                    "from", span.from(),
                    "overdue", window.overdueScore(span),
                    "keptFrom", window instanceof Window.Bucketed bucketed ? kept.keptFrom(bucketed.unit()) : 0,
                    "halfLife", window instanceof Window.Decay decay ? decay.halfLife() : 0));
        });
        Map<String, Map<String, Long>> buckets = new HashMap<>();
        List<Map<String, ?>> scopes = new ArrayList<>();
        group(generation, kept, entries).forEach((scope, groups) -> {
            List<Integer> windowKeys = new ArrayList<>();
            generation
                    .windows()
                    .values()
                    .forEach(id -> windowKeys.add(call.keys(keys.window(generation.id(), id, scope))));
            Map<String, Integer> bucketKeys = new HashMap<>();
            for (long second : groups.keySet()) {
                for (Bucket bucket : kept.buckets(second)) {
                    bucketKeys.computeIfAbsent(
                            bucket.name(), name -> call.key(keys.bucket(generation.id(), bucket, scope)));
                    buckets.computeIfAbsent(bucket.name(), name -> describe(generation, bucket));
                }
            }
            scopes.add(Map.of(
                    "name", scope,
                    "stateKey", call.key(keys.state(generation.id(), scope)),
                    "windowKeys", windowKeys,
                    "bucketKeys", bucketKeys,
                    "groups", append(call, groups, generation.rules().isTimed())));
        });
        return Map.of(
                "mode",
                generation.score().mode(),
                "ties",
                generation.rules().ties().text(),
                "scopesKey",
                call.key(keys.scopes(generation.id())),
                "windows",
                windows,
                "buckets",
                buckets,
                "scopes",
                scopes);
    }

    private static Map<String, Long> describe(Generation generation, Bucket bucket) {
        Span span = bucket.span(generation.zone());
        return Map.of("from", span.from(), "to", span.to(), "expiry", generation.expiry(bucket));
    }

    /** Adds the ids and values to the call's flat list, and returns where each group is in it. */
    private static List<?> append(ScriptCall call, Map<Long, Map<String, StoredValue>> groups, boolean timed) {
        List<Map<String, ?>> described = new ArrayList<>();
        groups.forEach((second, values) -> {
            List<String> pairs = new ArrayList<>(2 * values.size());
            values.forEach((id, value) -> Collections.addAll(pairs, id, value.text(timed)));
            described.add(Map.of("second", second, "first", call.append(pairs), "count", values.size()));
        });
        return described;
    }

    /** Returns stored values by scope, time group and id. */
    private static Map<String, Map<Long, Map<String, StoredValue>>> group(
            Generation generation, KeptBuckets kept, List<Points> entries) {
        Map<String, Map<Long, Map<String, StoredValue>>> scopes = new HashMap<>();
        Score score = generation.score();
        for (Points points : entries) {
            for (String scope : generation.targets(points.scope)) {
                scopes.computeIfAbsent(scope, unused -> new HashMap<>())
                        .computeIfAbsent(kept.timeGroup(points.second), unused -> new HashMap<>())
                        .merge(points.id, points.stored(score), (a, b) -> a.combine(score, b));
            }
        }
        return scopes;
    }
}
