package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.sql.Database;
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
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates the objects that run one board, and gives each what it needs from the node. */
final class BoardAssembly {
    private final Node node;
    private final BoardDefinition definition;
    private final String name;
    private final Redis redis;
    private final Clock clock;
    private final ZoneId zone;
    private final BoardKeys keys;
    private final LayoutStore layouts;

    BoardAssembly(Node node, BoardDefinition definition) {
        this.node = node;
        this.definition = definition;
        this.name = definition.name();
        this.redis = node.redis();
        this.clock = node.clock();
        this.zone = node.settings().zone();
        this.keys = new BoardKeys(node.settings().namespace(), name);
        this.layouts = new LayoutStore(redis, clock, keys, new LayoutPlanner(definition, zone));
    }

    RunningBoard assemble(KeptAnswers kept, Duration settleTime) {
        Activity rebuilds = new Activity(clock);
        RebuildDelay delay = new RebuildDelay(name);
        Activity hiddenReads = new Activity(clock);
        HiddenLoader hidden = hiddenLoader(hiddenReads);
        Roller roller = new Roller(redis, layouts, keys, new Activity(clock));
        Upkeep upkeep =
                new Upkeep(name, node.jobs(), clock, layouts, roller, new Sweeper(redis, layouts, keys, roller));
        MergePeriods periods = new MergePeriods(settleTime);
        BoardWriter writer =
                new BoardWriter(name, node.buffer(), new BoardSink(redis, clock, layouts, keys, periods), periods);
        CatchUps catchUps = new CatchUps(name, node.jobs(), clock, layouts, roller);
        WindowReader windows = new WindowReader(name, redis, clock, layouts, keys, catchUps, upkeep);
        DetailsJoin details = new DetailsJoin(definition);
        LocalAnswers local = definition.localTtl() == null
                ? null
                : new LocalAnswers(definition, kept, details.partial(), clock, node.jobs());
        BoardReader reader = new BoardReader(name, redis, writer, windows, details, kept, local);
        Board handle = new BoardHandle(
                new BoardHandle.Shared(name, definition.windows(), clock, writer, reader), BoardKeys.ROOT);
        return new RunningBoard(
                definition,
                handle,
                writer,
                reader,
                layouts,
                upkeep,
                rebuilder(upkeep, hidden, rebuilds, delay, settleTime),
                hidden,
                new BoardMetrics(
                        definition,
                        handle,
                        writer,
                        reader,
                        layouts,
                        catchUps,
                        rebuilds,
                        delay,
                        hiddenReads,
                        roller.rollovers()));
    }

    private @Nullable Rebuilder rebuilder(
            Upkeep upkeep, @Nullable HiddenLoader hidden, Activity rebuilds, RebuildDelay delay, Duration settleTime) {
        if (!definition.hasSource()) {
            return null;
        }
        ViewSource views = new ViewSource(definition.hasViewHistory() ? definition.feeds() : List.of());
        Rebuild rebuild = new Rebuild(
                name,
                clock,
                layouts,
                new AddPoints(redis, clock, layouts, keys),
                source(),
                views,
                hidden,
                upkeep,
                settleTime);
        return new Rebuilder(
                node.jobs(),
                keys.lease("rebuild"),
                rebuilds,
                delay,
                rebuild,
                last -> definition.rebuild().isDue(last, clock.instant(), zone));
    }

    private @Nullable HiddenLoader hiddenLoader(Activity reads) {
        String sql = definition.hiddenQuery();
        if (sql == null) {
            return null;
        }
        HiddenQuery query = new HiddenQuery(database(), sql, definition.property("hidden-query"));
        return new HiddenLoader(name, node.jobs(), keys.lease("hidden"), reads, redis, layouts, query);
    }

    private Database database() {
        return node.database(requireNonNull(definition.dataSource()));
    }

    private @Nullable EventSource source() {
        RankSource bean = definition.source();
        String query = definition.query();
        if (query != null) {
            return new QuerySource(
                    database(), query, zone, definition.score() == Score.LATEST, definition.property("query"));
        }
        return bean == null ? null : new BeanSource(bean, node.host(), node::hostLimit);
    }
}
