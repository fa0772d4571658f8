package io.github.rankcache.rank.internal.follow;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.layout.GenerationCall;
import io.github.rankcache.rank.internal.layout.LayoutSnapshot;
import io.github.rankcache.rank.internal.layout.ScriptCall;
import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.write.StoredValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Sends the values that a check found wrong to {@code correct.lua}, one script while the next is put together. */
final class Corrections {

    private static final Script CORRECT = Script.load(Corrections.class, "correct.lua");

    /** A few milliseconds of work for Redis, in writes of one member. */
    private static final int BUDGET = 600;

    private final BoardStore store;
    private final Generation generation;
    private final long now;
    private final Map<String, ?> arguments;
    private final int costOfValue;
    private Map<String, Map<Group, List<String>>> scopes = new LinkedHashMap<>();
    private CompletableFuture<Long> inFlight = CompletableFuture.completedFuture(0L);
    private int spent;
    private long corrected;

    /** What becomes of a value. {@code correct.lua} explains each. */
    enum Action {
        SET,
        KEEP_VIEWS,
        SPLIT,
        SPLIT_ALL
    }

    private record Group(Target target, Action action) {}

    /** {@code arguments} are the script's that are the same for every call. */
    Corrections(BoardStore store, Generation generation, long now, Map<String, ?> arguments) {
        this.store = store;
        this.generation = generation;
        this.now = now;
        this.arguments = arguments;
        boolean sideHashes = Futures.join(store.layouts().get()).layout().usesSideHashes();
        this.costOfValue = (sideHashes ? 4 : 2) * (generation.views().isPresent() ? 2 : 1);
    }

    void add(Tally.Entry entry, Target target, Action action) {
        spent += costOfValue + (entry.get(Tally.Side.NOTES) == null ? 0 : 10);
        Map<Group, List<String>> groups = scopes.computeIfAbsent(entry.scope, unused -> {
            spent += 5 * costOfValue * generation.windows().size();
            return new HashMap<>();
        });
        List<String> values = groups.computeIfAbsent(new Group(target, action), unused -> {
            spent += 4 * costOfValue;
            return new ArrayList<>();
        });
        Collections.addAll(values, entry.id, text(entry, Tally.Side.SOURCE), text(entry, Tally.Side.DAILY_TABLES));
        if (spent >= BUDGET) {
            send();
        }
    }

    private String text(Tally.Entry entry, Tally.Side side) {
        StoredValue value = entry.get(side);
        return value == null ? "" : value.text(generation.rules().isTimed());
    }

    /** Returns the number of values that were wrong, once Redis has them all. */
    long finish() {
        if (!scopes.isEmpty()) {
            send();
        }
        return corrected + Futures.join(inFlight);
    }

    private void send() {
        Map<String, Map<Group, List<String>>> batch = scopes;
        scopes = new LinkedHashMap<>();
        spent = 0;
        corrected += Futures.join(inFlight);
        store.layouts().requireHeadroom();
        inFlight =
                store.submit(generation, snapshot -> command(snapshot, batch)).thenApply(reply -> reply.whole(1));
    }

    private Command command(LayoutSnapshot snapshot, Map<String, Map<Group, List<String>>> batch) {
        ScriptCall call = store.withFollowKeys(CORRECT, snapshot);
        GenerationCall scores = new GenerationCall(call, store.keys(), generation, now);
        Optional<GenerationCall> views =
                generation.views().map(kept -> new GenerationCall(call, store.keys(), kept, now));
        batch.forEach((scope, groups) -> {
            List<Bucket> buckets = groups.keySet().stream()
                    .flatMap(group -> Stream.ofNullable(group.target().bucket()))
                    .toList();
            List<Map<String, ?>> targets = new ArrayList<>();
            groups.forEach((group, values) -> targets.add(describe(group, call.append(values), values.size() / 3)));
            scores.addScope(scope, buckets).put("targets", targets);
            views.ifPresent(kept -> kept.addScope(scope, buckets));
        });
        Map<String, Object> all = new HashMap<>(arguments);
        all.put("generation", scores.arguments());
        views.ifPresent(kept -> all.put("views", kept.arguments()));
        return call.with(all);
    }

    private Map<String, ?> describe(Group group, int first, int count) {
        Target target = group.target();
        Bucket bucket = target.bucket();
        return Map.of(
                bucket == null ? "window" : "bucket",
                bucket == null ? generation.idOf(requireNonNull(target.window())) : bucket.name(),
                "from",
                target.span().from(),
                "to",
                target.span().to(),
                "action",
                group.action().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                "first",
                first,
                "count",
                count);
    }
}
