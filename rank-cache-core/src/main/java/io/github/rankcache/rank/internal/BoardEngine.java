package io.github.rankcache.rank.internal;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.FailureLog;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.internal.Reading;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.write.BatchWriter;
import io.github.rankcache.internal.write.Shortcuts;
import io.github.rankcache.rank.Board;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Everything that runs one board on this node, put together. */
final class BoardEngine implements Part {
    private static final Duration JOB_PAUSE = Duration.ofSeconds(1);
    private static final Duration START_POLL = Duration.ofMillis(50);

    final Node node;
    final BoardDefinition definition;
    final WindowReader reader;
    final Details details;
    final LastAnswers lastAnswers = new LastAnswers();
    final Upkeep upkeep;
    final Board root;

    private final Layouts layouts;
    private final BatchWriter<Write> writer;
    private final @Nullable EventSource source;
    private final @Nullable Rebuilder rebuilder;
    private final Activity rebuilds;
    private final Activity rollovers;
    private final Shortcuts<Write.Points> shortcuts = new Shortcuts<>();
    private final LongAdder dropped = new LongAdder();

    BoardEngine(Node node, BoardDefinition definition, Duration settleTime) {
        this.node = node;
        this.definition = definition;
        this.rebuilds = new Activity(node.clock());
        this.rollovers = new Activity(node.clock());
        this.details = new Details(definition);
        BoardKeys keys = new BoardKeys(node.settings().namespace(), definition.name);
        this.layouts = new Layouts(node, definition, keys);
        this.writer = node.buffer().writer("Writing to board " + definition.name, new BoardSink(node, layouts, keys));
        Roller roller = new Roller(node, layouts, keys, rollovers);
        this.upkeep = new Upkeep(node, layouts, keys, roller);
        this.reader = new WindowReader(node, definition.name, layouts, keys, roller, upkeep);
        this.source = EventSource.of(node, definition);
        this.rebuilder = source == null
                ? null
                : new Rebuilder(node, definition, layouts, keys, source, upkeep, rebuilds, settleTime);
        this.root = new ScopeBoard(this, BoardKeys.ROOT);
    }

    /** Ends once Redis holds the board as it is defined here, or with the first failure. */
    CompletableFuture<?> start() {
        details.check();
        return node.jobs().submit(() -> {
            try {
                // First, so that a node which cannot start has not changed the definition that the others follow.
                if (source != null) {
                    source.check();
                }
                while (!layouts.isAsDefined(Futures.join(layouts.refresh()).layout()) && rebuilder != null) {
                    rebuilder.step();
                    node.jobs().pause(START_POLL);
                }
            } catch (InvalidSettingException e) {
                throw e;
            } catch (RuntimeException e) {
                if (e.getCause() instanceof InvalidSettingException invalid) {
                    throw invalid;
                }
                new FailureLog("Preparing board " + name()).failed(e);
            }
            startJobs();
            return true;
        });
    }

    private void startJobs() {
        layouts.started();
        node.jobs().every("Upkeep of board " + name(), JOB_PAUSE, () -> {
            while (upkeep.step()) {
                node.jobs().checkRunning();
            }
        });
        if (rebuilder != null) {
            node.jobs().every("Rebuilding board " + name(), JOB_PAUSE, rebuilder::step);
        }
    }

    /** Takes points, which are {@code backdated} if they are for a time that a rebuild may already have passed. */
    void add(String scope, Object id, long second, double points, boolean backdated) {
        boolean inTransaction = AfterCommit.inTransaction();
        Write.Points waiting = inTransaction || backdated ? null : shortcuts.find(id);
        if (waiting != null && waiting.tryAdd(scope, second, points)) {
            return;
        }
        Write.Points write = new Write.Points(scope, Ids.text(id), second, points, false);
        if (inTransaction) {
            afterCommit(() -> writer.force(write.keptApart()));
        } else if (!writer.add(backdated ? write.keptApart() : write)) {
            throw full();
        } else if (!backdated && write.isOpen()) {
            shortcuts.remember(id, write);
        }
    }

    /** Takes an id out of a scope, or everything if it is null. */
    void erase(String scope, @Nullable String id) {
        afterCommit(() -> writer.append(new Write.Erase(scope, id, System.nanoTime())));
    }

    private void afterCommit(Runnable write) {
        if (!node.buffer().awaitRoom() && !AfterCommit.hasCommitted()) {
            throw full();
        }
        AfterCommit.run(write);
    }

    boolean offer(Write.Points points) {
        boolean taken = writer.offer(points);
        if (!taken) {
            dropped.increment();
        }
        return taken;
    }

    private RankCacheException full() {
        dropped.increment();
        return new RankCacheException("Board " + name() + " cannot take the write: rankcache.max-buffered ("
                + node.settings().maxBuffered() + ") entries are waiting for Redis");
    }

    CompletableFuture<Void> flush() {
        return writer.flush();
    }

    /** Gives up on writes that Redis refuses, as when it is full, so that the board can still be read. */
    void awaitOwnWrites(Deadline deadline) {
        try {
            deadline.await(writer.flush());
        } catch (RankCacheException e) {
            if (!Redis.isRefusal(e)) {
                throw e;
            }
        }
    }

    long rebuild() {
        if (rebuilder == null) {
            throw new IllegalArgumentException("Board " + name() + " has nothing to rebuild from. Set "
                    + definition.property("query") + " or source.");
        }
        if (definition.fedByViews) {
            throw new IllegalArgumentException(
                    "Board " + name() + " gets points from views, which a rebuild would erase.");
        }
        Futures.join(flush());
        return Futures.join(node.jobs().submit(rebuilder::rebuildNow));
    }

    @Override
    public Kind kind() {
        return Kind.BOARD;
    }

    @Override
    public String name() {
        return definition.name;
    }

    @Override
    public List<Reading> readings() {
        return List.of(
                Reading.gauge("boards.buffered", "Entries that Redis has not acknowledged", writer::size),
                Reading.counter("boards.dropped", "Writes refused because the buffer was full", dropped::sum));
    }

    @Override
    public Map<String, Activity> activities() {
        return Map.of("flush", writer.flushes(), "rebuild", rebuilds, "rollover", rollovers);
    }

    @Override
    public Map<String, Object> describe() {
        Map<String, Long> sizes = new LinkedHashMap<>();
        definition.windows.forEach(
                window -> sizes.put(window.name(), root.window(window.name()).size()));
        return Map.of("size", sizes.values().iterator().next(), "windows", sizes);
    }

    @Override
    public Optional<String> behind() {
        Snapshot known = layouts.lastSeen();
        boolean waiting = known != null && known.layout().next() != null && !layouts.isAsDefined(known.layout());
        return writer.flushes()
                .currentFailure()
                .map(failure -> writer.size() + " writes are unsent: " + failure.message())
                .or(() -> rebuilds.currentFailure()
                        .filter(failure -> known == null
                                || known.layout().live() == null
                                || known.layout().live().cutoff()
                                        <= failure.at().getEpochSecond() + 1)
                        .map(failure -> "the rebuild failed: " + failure.message()))
                .or(() -> waiting ? Optional.of("waiting for a rebuild") : Optional.empty())
                .or(() -> reader.isCatchingUp() ? Optional.of("a window is catching up") : Optional.empty());
    }
}
