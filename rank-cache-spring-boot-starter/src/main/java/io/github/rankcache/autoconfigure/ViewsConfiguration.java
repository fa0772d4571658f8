package io.github.rankcache.autoconfigure;

import static io.github.rankcache.internal.settings.InvalidSettingException.refuseWithout;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.counter.internal.RunningCounters;
import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.settings.Schedule;
import io.github.rankcache.internal.support.Text;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.ViewStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Defines the view counters, and joins them to the boards that they feed. */
@Configuration(proxyBeanMethods = false)
class ViewsConfiguration {
    @Bean
    @Order(30)
    RunningCounters rankCacheRunningCounters(
            Node node, RankCacheProperties properties, HostBeans hostBeans, Boards boards) {
        List<CounterDefinition> definitions = new ArrayList<>();
        properties
                .views()
                .forEach((name, counter) -> definitions.add(define(name, counter, properties, hostBeans, boards)));
        for (CounterDefinition counter : definitions) {
            String table = counter.table();
            if (table != null) {
                hostBeans.checkAtStart(beans -> CountColumnCheck.check(
                        beans,
                        node.database(requireNonNull(counter.dataSource())),
                        table,
                        counter.countColumn(),
                        prefix(counter.name()) + "count-column"));
            }
        }
        return new RunningCounters(node, definitions, boards);
    }

    @Bean
    @ConditionalOnMissingBean
    ViewCounter rankCacheViewCounter(RunningCounters counters) {
        return counters.service();
    }

    static String prefix(String name) {
        return "rankcache.views." + name + ".";
    }

    private static CounterDefinition define(
            String name, ViewProperties counter, RankCacheProperties properties, HostBeans hostBeans, Boards boards) {
        String prefix = prefix(name);
        Duration retention = Schedule.durationOrNone(prefix + "daily-retention", counter.dailyRetention());
        ViewStore store = counter.store() == null
                ? null
                : new LazyStore(hostBeans.bean(prefix + "store", counter.store(), ViewStore.class));
        DataSource dataSource = null;
        if (counter.table() != null) {
            dataSource = hostBeans.dataSource(prefix + "data-source", counter.dataSource());
        } else if (store != null) {
            dataSource = hostBeans
                    .findDataSource(prefix + "data-source", counter.dataSource())
                    .orElse(null);
        } else {
            refuseWithout("table or store", prefix + "data-source", counter.dataSource());
            if (counter.boards().isEmpty()) {
                refuseWithout("table or store", prefix + "sync-interval", counter.syncInterval());
            }
        }
        if (counter.path() == null) {
            refuseWithout("path", prefix + "method", counter.method());
        }
        Map<String, Double> pointsByBoard = new HashMap<>();
        Map<String, String> scopeColumns = new HashMap<>();
        counter.boards().forEach((board, points) -> {
            BoardProperties fed = InvalidSettingException.lookUp(
                    prefix + "boards." + board,
                    "Name an entry of rankcache.boards.",
                    () -> new Names<>("board", properties.boards()).get(board));
            BoardDefinition defined = boards.definition(board);
            pointsByBoard.put(defined.name(), points);
            if (fed.scopeColumn() != null) {
                scopeColumns.put(defined.name(), fed.scopeColumn());
            }
            if (retention != null && retention.toDays() < defined.daysOfHistory()) {
                throw new InvalidSettingException(
                        prefix + "daily-retention",
                        Text.quote(counter.dailyRetention()) + " is too short to rebuild board " + defined.name() + ".",
                        "Keep at least " + defined.daysOfHistory() + "d, or shorten the board's windows.");
            }
        });
        return new CounterDefinition(
                name,
                counter.table(),
                requireNonNullElse(counter.idColumn(), CounterDefinition.DEFAULT_ID_COLUMN),
                requireNonNullElse(counter.countColumn(), CounterDefinition.DEFAULT_COUNT_COLUMN),
                store,
                dataSource,
                requireNonNullElse(properties.createTable(), true),
                requireNonNullElse(
                        counter.syncInterval(), Duration.ofSeconds(counter.table() == null && store == null ? 1 : 10)),
                Schedule.durationOrNone(prefix + "once-per", counter.oncePer()),
                requireNonNullElse(counter.uniqueVisitors(), false),
                counter.dailyTable(),
                retention,
                pointsByBoard,
                scopeColumns);
    }

    /** Lets the store depend on our services. */
    private record LazyStore(Supplier<ViewStore> bean) implements ViewStore {
        @Override
        public Map<String, Long> load(Collection<String> ids) {
            return bean.get().load(ids);
        }

        @Override
        public Set<String> add(String batchId, Map<String, Long> views) {
            return bean.get().add(batchId, views);
        }
    }
}
