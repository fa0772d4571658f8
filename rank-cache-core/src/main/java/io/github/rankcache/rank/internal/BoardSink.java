package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Applies a board's batches: points, and at most one erasure after them. Each half has its own sequence number in the
 * replay guard.
 */
record BoardSink(Node node, Layouts layouts, BoardKeys keys) implements Sink<Write> {
    private static final Script ERASE = Script.load(BoardSink.class, "erase.lua");

    private record Target(Generation generation, String scope, CompletableFuture<ScopeState> state) {}

    @Override
    public void accepted(Write write) {
        ((Write.Points) write).madeAtNanos = System.nanoTime();
    }

    @Override
    public void leaving(Write write) {
        ((Write.Points) write).close();
    }

    @Override
    public void merge(Write earlier, Write later) {
        ((Write.Points) earlier).absorb((Write.Points) later);
    }

    @Override
    public Predicate<Write> newBatchLimit() {
        Snapshot known = layouts.lastSeen();
        return new PointsBudget(known == null ? List.of() : known.layout().generations(), now());
    }

    @Override
    public CompletableFuture<?> send(Batch<Write> batch) {
        List<Write.Points> points = batch.entries().stream()
                .filter(Write.Points.class::isInstance)
                .map(Write.Points.class::cast)
                .toList();
        CompletableFuture<?> added = points.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : add(new Batch<>(batch.writer(), 2 * batch.sequence(), points));
        if (batch.entries().get(batch.entries().size() - 1) instanceof Write.Erase erase) {
            return added.thenCompose(ignored ->
                    layouts.run(snapshot -> erase(snapshot, batch.writer(), 2 * batch.sequence() + 1, erase)));
        }
        return added;
    }

    private CompletableFuture<Reply> add(Batch<Write.Points> batch) {
        return layouts.run(snapshot -> node.redis()
                .submit(new AddPoints(layouts, keys)
                        .command(snapshot, snapshot.layout().generations(), batch, false, now())));
    }

    private CompletableFuture<Reply> erase(Snapshot snapshot, String writer, long sequence, Write.Erase erase) {
        List<Target> targets = new ArrayList<>();
        for (Generation generation : snapshot.layout().generations()) {
            if (snapshot.wasQueriedAfter(generation, erase.madeAtNanos())) {
                // The source has had the last word, also on the adds that followed this call.
                continue;
            }
            for (String scope : erase.id() == null ? List.of(erase.scope()) : generation.targets(erase.scope())) {
                targets.add(new Target(
                        generation, scope, ScopeState.read(node.redis(), keys.state(generation.id(), scope))));
            }
        }
        return Futures.all(targets.stream().map(Target::state).toList()).thenCompose(read -> {
            Command command = layouts.command(ERASE, snapshot)
                    .key(keys.writers())
                    .key(keys.erased())
                    .arg(writer)
                    .arg(sequence)
                    .arg(Objects.requireNonNullElse(erase.id(), ""))
                    .arg(targets.size());
            Generation next = snapshot.layout().next();
            targets.forEach(target -> addTarget(
                    command,
                    target,
                    target.generation().equals(next) && target.generation().queriedAt() != 0));
            return node.redis().submit(command);
        });
    }

    private void addTarget(Command command, Target target, boolean loading) {
        String generation = target.generation().id();
        ScopeState state = target.state().join();
        Set<String> windows = state.windows(target.generation().windows().values());
        command.key(keys.scopes(generation))
                .key(keys.state(generation, target.scope()))
                .arg(target.scope())
                .arg(loading ? 1 : 0)
                .arg(state.rev())
                .arg(windows.size())
                .arg(state.buckets().size());
        windows.forEach(window -> command.keys(keys.window(generation, window, target.scope())));
        state.buckets().forEach(bucket -> command.key(keys.bucket(generation, bucket, target.scope())));
    }

    private long now() {
        return node.clock().instant().getEpochSecond();
    }
}
