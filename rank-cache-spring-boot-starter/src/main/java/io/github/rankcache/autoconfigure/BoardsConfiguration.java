package io.github.rankcache.autoconfigure;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.internal.Caches;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.rank.internal.BoardDefinition;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.view.ViewCounter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.util.function.SingletonSupplier;

/** Defines the boards, and joins them to the caches and counters that they name. */
@Configuration(proxyBeanMethods = false)
class BoardsConfiguration {
    @Bean
    @Order(20)
    Boards rankCacheBoards(
            Node node,
            RankCacheProperties properties,
            HostBeans hostBeans,
            Caches defined,
            ObjectProvider<PreloadRegistry> caches,
            ObjectProvider<ViewCounter> counters) {
        List<BoardDefinition> definitions = new ArrayList<>();
        properties.boards().forEach((name, board) -> {
            String property = "rankcache.boards." + name + ".";
            BoardDefinition.Builder definition = BoardDefinition.named(name)
                    .windows(board.windows())
                    .score(board.score())
                    .rollUp(board.rollUp())
                    .rebuild(board.rebuild())
                    .fedByViews(isFedByViews(name, properties));
            if (board.query() != null) {
                definition.query(board.query(), hostBeans.dataSource(property + "data-source", board.dataSource()));
            } else {
                InvalidSettingException.refuseWithout("query", property + "data-source", board.dataSource());
            }
            if (board.source() != null) {
                Supplier<RankSource> source = hostBeans.bean(property + "source", board.source(), RankSource.class);
                definition.source((since, until) -> source.get().events(since, until));
            }
            String details = board.details();
            if (details != null) {
                definition.details(joined(
                        property + "details", "Name a json or hash cache that has one key field.", () -> {
                            var rows = rowsOf(caches.getObject(), details);
                            defined.checkKeyedById(details);
                            return rows;
                        }));
            }
            String views = board.views();
            if (views != null) {
                definition.views(joined(
                        property + "views",
                        "Name an entry of rankcache.views.",
                        () -> counters.getObject().views(views)::counts));
            }
            definitions.add(definition.build());
        });
        return new Boards(node, definitions);
    }

    @Bean
    @ConditionalOnMissingBean
    RankService rankCacheRankService(Boards boards) {
        return boards.service();
    }

    private static boolean isFedByViews(String board, RankCacheProperties properties) {
        return properties.views().values().stream()
                .flatMap(counter -> counter.boards().keySet().stream())
                .anyMatch(fed -> Names.canonical(fed).equals(Names.canonical(board)));
    }

    @SuppressWarnings("unchecked") // a class literal cannot say Map<String, Object>
    private static Function<List<String>, Map<String, Map<String, Object>>> rowsOf(
            PreloadRegistry caches, String name) {
        return caches.cache(name, (Class<Map<String, Object>>) (Class<?>) Map.class)::getAll;
    }

    /**
     * Looks a handle up on first use, which is when the board starts: counters depend on boards, and some caches come
     * from a table.
     */
    private static <V> Function<List<String>, Map<String, V>> joined(
            String property, String fix, Supplier<Function<List<String>, Map<String, V>>> lookUp) {
        SingletonSupplier<Function<List<String>, Map<String, V>>> handle = SingletonSupplier.of(() -> {
            try {
                return lookUp.get();
            } catch (IllegalArgumentException e) {
                throw new InvalidSettingException(property, String.valueOf(e.getMessage()), fix);
            }
        });
        return ids -> handle.obtain().apply(ids);
    }
}
