package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.Span;
import io.github.rankcache.rank.internal.window.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes a generation, and those of its scopes that a script writes, as {@code scope.lua} reads them. */
public final class GenerationCall {

    private final ScriptCall call;
    private final BoardKeys keys;
    private final Generation generation;
    private final long now;
    private final List<Window> windows;
    private final Map<String, Map<String, Long>> buckets = new HashMap<>();
    private final List<Map<String, Object>> scopes = new ArrayList<>();

    public GenerationCall(ScriptCall call, BoardKeys keys, Generation generation, long now) {
        this.call = call;
        this.keys = keys;
        this.generation = generation;
        this.now = now;
        // Nobody reads the views that are kept apart, so their buckets need no windows.
        this.windows = generation.windows().keySet().stream()
                .filter(window -> !(generation.holdsViews() && window instanceof Window.Bucketed))
                .toList();
    }

    /** Adds a scope with these of its buckets, and returns its arguments, to which the caller may add. */
    public Map<String, Object> addScope(String scope, Collection<Bucket> written) {
        return addScope(generation.id(), scope, written);
    }

    /** As above, with the keys of {@code keySet}, which may be the views that the generation keeps apart. */
    public Map<String, Object> addScope(String keySet, String scope, Collection<Bucket> written) {
        List<Integer> windowKeys = new ArrayList<>();
        for (Window window : windows) {
            windowKeys.add(call.keys(keys.window(keySet, generation.idOf(window), scope)));
        }
        Map<String, Integer> bucketKeys = new HashMap<>();
        for (Bucket bucket : written) {
            bucketKeys.computeIfAbsent(bucket.name(), name -> call.key(keys.bucket(keySet, bucket, scope)));
            buckets.computeIfAbsent(bucket.name(), name -> describe(bucket));
        }
        Map<String, Object> arguments = new HashMap<>();
        arguments.put("name", scope);
        arguments.put("prefix", BoardKeys.notePrefix(scope));
        arguments.put("stateKey", call.key(keys.state(keySet, scope)));
        arguments.put("windowKeys", windowKeys);
        arguments.put("bucketKeys", bucketKeys);
        scopes.add(arguments);
        return arguments;
    }

    /** Returns the generation's arguments, to which the caller may add. */
    public Map<String, Object> arguments() {
        Map<String, Object> arguments = new HashMap<>();
        arguments.put("mode", generation.score().mode());
        arguments.put("ties", generation.rules().ties().text());
        arguments.put("scopesKey", call.key(keys.scopes(generation.id())));
        arguments.put("windows", windows.stream().map(this::describe).toList());
        arguments.put("buckets", buckets);
        arguments.put("scopes", scopes);
        return arguments;
    }

    private Map<String, ?> describe(Window window) {
        Span span = window.span(now, generation.zone());
        return Map.of(
                "id",
                generation.idOf(window),
                "kind",
                window.kind(),
                "unit",
                window instanceof Window.Bucketed bucketed ? bucketed.unit().seconds : 0,
                "head",
                new ScopeState.Slot("a", span, false).head(),
                "from",
                span.from(),
                "overdue",
                window.overdueScore(span),
                "keptFrom",
                window instanceof Window.Bucketed bucketed ? generation.keptFrom(bucketed.unit(), now) : 0,
                "halfLife",
                window instanceof Window.Decay decay ? decay.halfLife() : 0);
    }

    private Map<String, Long> describe(Bucket bucket) {
        Span span = bucket.span(generation.zone());
        return Map.of(
                "unit",
                bucket.unit().seconds,
                "from",
                span.from(),
                "to",
                span.to(),
                "expiry",
                generation.expiry(bucket));
    }
}
