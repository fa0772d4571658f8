package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.job.StateWatcher;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.support.Ids;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.layout.BoardKeys;
import io.github.rankcache.rank.internal.layout.LayoutPlanner;
import io.github.rankcache.rank.internal.layout.LayoutStore;
import io.github.rankcache.rank.internal.read.BoardReader;
import io.github.rankcache.rank.internal.read.CatchUps;
import io.github.rankcache.rank.internal.read.DetailsJoin;
import io.github.rankcache.rank.internal.read.KeptAnswers;
import io.github.rankcache.rank.internal.read.LocalAnswers;
import io.github.rankcache.rank.internal.read.WindowReader;
import io.github.rankcache.rank.internal.rebuild.HiddenLoader;
import io.github.rankcache.rank.internal.rebuild.Rebuild;
import io.github.rankcache.rank.internal.rebuild.RebuildDelay;
import io.github.rankcache.rank.internal.rebuild.Rebuilder;
import io.github.rankcache.rank.internal.source.BeanSource;
import io.github.rankcache.rank.internal.source.EventSource;
import io.github.rankcache.rank.internal.source.HiddenQuery;
import io.github.rankcache.rank.internal.source.QuerySource;
import io.github.rankcache.rank.internal.source.ViewSource;
import io.github.rankcache.rank.internal.upkeep.Roller;
import io.github.rankcache.rank.internal.upkeep.Sweeper;
import io.github.rankcache.rank.internal.upkeep.Upkeep;
import io.github.rankcache.rank.internal.write.AddPoints;
import io.github.rankcache.rank.internal.write.BoardSink;
import io.github.rankcache.rank.internal.write.BoardWriter;
import io.github.rankcache.rank.internal.write.MergePeriods;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One board on this node. It creates the objects that run the board, and starts their jobs in order. */
final class RunningBoard {
    private static final Log log = LogFactory.getLog(RunningBoard.class);

    final BoardDefinition definition;
    final Board handle;
    final BoardWriter writer;
    final DetailsJoin details;
    final LayoutStore layouts;
    final Upkeep upkeep;
    final Monitored metrics;
    private final @Nullable HiddenLoader hidden;
    private final @Nullable Rebuilder rebuilder;

    RunningBoard(Node node, BoardDefinition definition, KeptAnswers kept, Duration settleTime) {
        String name = definition.name();
        Redis redis = node.redis();
        Clock clock = node.clock();
        ZoneId zone = node.settings().zone();
        BoardKeys keys = new BoardKeys(node.settings().namespace(), name);
        this.definition = definition;
        this.layouts = new LayoutStore(redis, clock, keys, new LayoutPlanner(definition, zone));

        Activity rebuilds = new Activity(clock);
        RebuildDelay delay = new RebuildDelay(name);
        Activity hiddenReads = new Activity(clock);
        this.hidden = hiddenLoader(node, keys, hiddenReads);

        Roller roller = new Roller(redis, layouts, keys, new Activity(clock));
        this.upkeep = new Upkeep(name, node.jobs(), clock, layouts, roller, new Sweeper(redis, layouts, keys, roller));

        MergePeriods periods = new MergePeriods(settleTime);
        this.writer =
                new BoardWriter(name, node.buffer(), new BoardSink(redis, clock, layouts, keys, periods), periods);

        CatchUps catchUps = new CatchUps(name, node.jobs(), clock, layouts, roller);
        WindowReader windows = new WindowReader(name, redis, clock, layouts, keys, catchUps, upkeep);
        this.details = new DetailsJoin(definition);
        LocalAnswers local = definition.localTtl() == null
                ? null
                : new LocalAnswers(definition, kept, details.partial(), clock, node.jobs());
        BoardReader reader = new BoardReader(name, redis, writer, windows, details, kept, local);
        this.handle = new BoardHandle(
                new BoardHandle.Shared(name, definition.windows(), clock, writer, reader), BoardKeys.ROOT);
        this.metrics = new BoardMetrics(
                definition,
                handle,
                writer,
                reader,
                layouts,
                catchUps,
                rebuilds,
                delay,
                hiddenReads,
                roller.rollovers());

        ViewSource views = new ViewSource(definition.hasViewHistory() ? definition.feeds() : List.of());
        AddPoints loads = new AddPoints(redis, clock, layouts, keys);
        Rebuild rebuild = new Rebuild(name, clock, layouts, loads, source(node), views, hidden, upkeep, settleTime);
        Predicate<Instant> scheduledAfter = last -> definition.rebuild().isDue(last, clock.instant(), zone);
        this.rebuilder = definition.hasSource()
                ? new Rebuilder(node.jobs(), keys.lease("rebuild"), rebuilds, delay, rebuild, scheduledAfter)
                : null;
    }

    private @Nullable HiddenLoader hiddenLoader(Node node, BoardKeys keys, Activity reads) {
        String sql = definition.hiddenQuery();
        if (sql == null) {
            return null;
        }
        HiddenQuery query = new HiddenQuery(database(node), sql, definition.property("hidden-query"));
        return new HiddenLoader(
                definition.name(), node.jobs(), keys.lease("hidden"), reads, node.redis(), layouts, query);
    }

    private @Nullable EventSource source(Node node) {
        RankSource bean = definition.source();
        String query = definition.query();
        if (query != null) {
            boolean needsPoints = definition.score() == Score.LATEST;
            return new QuerySource(
                    database(node), query, node.settings().zone(), needsPoints, definition.property("query"));
        }
        return bean == null ? null : new BeanSource(bean, node.host(), node::hostLimit);
    }

    private Database database(Node node) {
        return node.database(requireNonNull(definition.dataSource()));
    }

    /** Ends once Redis holds the board as this node defines it, or with the first failure. */
    CompletableFuture<Void> start(StateWatcher watcher) {
        if (!definition.missingDailyTables().isEmpty()) {
            log.info("Board " + definition.name()
                    + " gets points from views, and loses them if Redis loses its data. Set "
                    + definition.missingDailyTables() + " to have them rebuilt.");
        }
        if (hidden != null) {
            hidden.expectStart();
        }
        CompletableFuture<Void> built =
                rebuilder == null ? CompletableFuture.completedFuture(null) : rebuilder.start(watcher);
        return built.exceptionally(RunningBoard::throwIfFatal)
                .thenCompose(
                        ignored -> hidden == null ? CompletableFuture.completedFuture(null) : hidden.start(watcher))
                .exceptionally(RunningBoard::throwIfFatal)
                .thenCompose(ignored -> upkeep.start(watcher))
                .exceptionally(RunningBoard::throwIfFatal)
                .thenRun(layouts::started);
    }

    /** The jobs log and retry any other failure. */
    private static @Nullable Void throwIfFatal(Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        if (cause instanceof InvalidSettingException || cause instanceof CancellationException) {
            throw (RuntimeException) cause;
        }
        return null;
    }

    boolean offer(String counter, @Nullable String scope, String id, double points, Instant at, long waitedNanos) {
        boolean fits = scope == null || scope.length() <= Ids.MAX_LENGTH;
        String target = scope == null || scope.isBlank() ? BoardKeys.ROOT : scope;
        return fits && writer.offer(Names.canonical(counter), target, id, at, points, waitedNanos, rebuilder != null);
    }

    long rebuild() {
        if (!definition.missingDailyTables().isEmpty()) {
            throw new IllegalArgumentException(
                    "Board " + definition.name() + " gets points from views, which a rebuild would erase. Set "
                            + definition.missingDailyTables() + " to rebuild them too.");
        }
        if (rebuilder == null) {
            throw new IllegalArgumentException("Board " + definition.name() + " has nothing to rebuild from. Set "
                    + definition.property("query") + " or source.");
        }
        Futures.join(writer.flush());
        return rebuilder.rebuildNow();
    }
}
