package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.redis.SharedReads;
import io.github.rankcache.rank.RankEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads slices of windows from Redis, and has a window catch up first if it is behind the clock. */
final class WindowReader {
    private static final Script READ = Script.load(WindowReader.class, "read.lua");
    private static final int READS_PER_TRIP = 32;

    private final Node node;
    private final String board;
    private final Layouts layouts;
    private final BoardKeys keys;
    private final Roller roller;
    private final Upkeep upkeep;
    private final SharedReads<Read, Supplier<Slice>> reads = new SharedReads<>(READS_PER_TRIP, this::send);
    private final Map<Lagging, CatchUp> catchUps = new ConcurrentHashMap<>();

    /** One call of {@code read.lua}: its operation, two numbers and any ids. */
    record Read(String scope, Window window, String operation, long first, long count, List<String> ids) {}

    /**
     * What a read found.
     *
     * @param size of the whole window
     * @param offset of the first entry, where entries are consecutive
     */
    record Slice(long size, long offset, List<RankEntry> entries) {}

    private static final Slice BEHIND = new Slice(-1, 0, List.of());

    private record Lagging(String scope, Window window) {}

    /**
     * Readers wait for a catch-up only during its first timeout; after that it is a large one, and they fall back at
     * once.
     */
    private record CatchUp(CompletableFuture<?> done, Deadline worthWaiting) {}

    WindowReader(Node node, String board, Layouts layouts, BoardKeys keys, Roller roller, Upkeep upkeep) {
        this.node = node;
        this.board = board;
        this.layouts = layouts;
        this.keys = keys;
        this.roller = roller;
        this.upkeep = upkeep;
    }

    Slice read(Read read, Deadline deadline) {
        while (true) {
            Slice slice = deadline.await(reads.ask(read)).get();
            if (slice.size() >= 0) {
                upkeep.wasRead(read.scope(), slice.size());
                return slice;
            }
            catchUp(new Lagging(read.scope(), read.window()), deadline);
        }
    }

    boolean isCatchingUp() {
        return catchUps.values().stream()
                .anyMatch(catchUp -> catchUp.worthWaiting().hasPassed());
    }

    /** Each read has its own result, so that one window which is not ready fails no other. */
    private CompletableFuture<List<Supplier<Slice>>> send(List<Read> trip) {
        List<CompletableFuture<Slice>> slices = trip.stream().map(this::send).toList();
        return Futures.all(slices)
                .handle((ignored, failure) -> slices.stream()
                        .<Supplier<Slice>>map(slice -> () -> Futures.join(slice))
                        .toList());
    }

    private CompletableFuture<Slice> send(Read read) {
        long now = node.clock().instant().getEpochSecond();
        AtomicReference<Generation> asked = new AtomicReference<>();
        Snapshot known = layouts.lastSeen();
        CompletableFuture<?> fresh =
                known != null && !serves(known.layout().live(), read.window()) ? layouts.refresh() : layouts.get();
        return fresh.thenCompose(ignored -> layouts.run(snapshot -> {
                    Generation live = snapshot.layout().live();
                    if (live == null || !serves(live, read.window())) {
                        throw new RankCacheException(
                                "Window " + read.window().name() + " of board " + board + " is waiting for a rebuild");
                    }
                    asked.set(live);
                    String window = requireNonNull(live.windows().get(read.window()));
                    return node.redis()
                            .submit(layouts.command(READ, snapshot)
                                    .key(keys.state(live.id(), read.scope()))
                                    .keys(keys.window(live.id(), window, read.scope()))
                                    .arg(window)
                                    .arg(AddPoints.kind(read.window()))
                                    .arg(read.window().span(now, live.zone()).to())
                                    .arg(read.operation())
                                    .arg(read.first())
                                    .arg(read.count())
                                    .args(read.ids()));
                }))
                .thenApply(reply -> reply.text(0).equals("behind")
                        ? BEHIND
                        : parse(read, requireNonNull(asked.get()).score(), reply, now));
    }

    private static boolean serves(@Nullable Generation live, Window window) {
        return live != null && live.windows().containsKey(window);
    }

    private static Slice parse(Read read, Score score, Reply reply, long now) {
        double fade = read.window() instanceof Window.Decay decay ? decay.fade(now - reply.whole(1)) : 1;
        List<RankEntry> entries = new ArrayList<>();
        if (read.operation().equals("among") || reply.size() == 3) {
            for (int i = 3; i < reply.size(); i += 3) {
                entries.add(new RankEntry(
                        reply.whole(i + 2), reply.text(i), score.flip(reply.number(i + 1)) * fade, Map.of()));
            }
            return new Slice(reply.whole(2), 0, entries);
        }
        long offset = reply.whole(3);
        long rank = reply.whole(4);
        double previous = reply.number(6);
        for (int i = 5; i < reply.size(); i += 2) {
            double value = reply.number(i + 1);
            rank = value == previous ? rank : offset + entries.size() + 1;
            previous = value;
            entries.add(new RankEntry(rank, reply.text(i), score.flip(value) * fade, Map.of()));
        }
        return new Slice(reply.whole(2), offset, entries);
    }

    private void catchUp(Lagging lagging, Deadline deadline) {
        CatchUp mine = new CatchUp(new CompletableFuture<>(), node.redis().deadline());
        CatchUp running = Objects.requireNonNullElse(catchUps.putIfAbsent(lagging, mine), mine);
        if (running.equals(mine)) {
            Futures.whenDone(
                    node.jobs().submit(() -> roll(lagging)),
                    rolled -> mine.done().complete(null),
                    mine.done()::completeExceptionally);
        }
        try {
            (running.worthWaiting().remainingNanos() < deadline.remainingNanos() ? running.worthWaiting() : deadline)
                    .await(running.done());
        } catch (RankCacheException e) {
            throw running.done().isDone()
                    ? e
                    : new RankCacheException(
                            "Window " + lagging.window().name() + " of board " + board + " is catching up", e);
        }
    }

    private boolean roll(Lagging lagging) {
        try {
            Generation live = Futures.join(layouts.get()).layout().live();
            long now = node.clock().instant().getEpochSecond();
            if (live != null) {
                roller.roll(live.id(), lagging.scope(), lagging.window(), now, now);
            }
            return true;
        } finally {
            catchUps.remove(lagging);
        }
    }
}
