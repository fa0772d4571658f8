package io.github.rankcache.autoconfigure;

import static io.github.rankcache.internal.InvalidSettingException.refuseWithout;
import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Schedule;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.ViewStore;
import io.github.rankcache.view.internal.CounterDefinition;
import io.github.rankcache.view.internal.Counters;
import io.github.rankcache.web.VisitorResolver;
import io.github.rankcache.web.internal.CountedPath;
import io.github.rankcache.web.internal.ViewCountingFilter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** Defines the view counters, joins them to the boards that they feed, and counts servlet requests. */
@Configuration(proxyBeanMethods = false)
class ViewsConfiguration {
    @Bean
    @Order(30)
    Counters rankCacheCounters(Node node, RankCacheProperties properties, HostBeans hostBeans, Boards boards) {
        List<CounterDefinition> definitions = new ArrayList<>();
        properties.views().forEach((name, counter) -> definitions.add(define(name, counter, properties, hostBeans)));
        return new Counters(node, definitions, boards::offer, hostBeans.transactions(false));
    }

    @Bean
    @ConditionalOnMissingBean
    ViewCounter rankCacheViewCounter(Counters counters) {
        return counters.service();
    }

    private static String prefix(String name) {
        return "rankcache.views." + name + ".";
    }

    private static CounterDefinition define(
            String name, ViewProperties counter, RankCacheProperties properties, HostBeans hostBeans) {
        String prefix = prefix(name);
        CounterDefinition.Builder definition = CounterDefinition.named(name)
                .table(counter.table())
                .idColumn(requireNonNullElse(counter.idColumn(), CounterDefinition.DEFAULT_ID_COLUMN))
                .countColumn(requireNonNullElse(counter.countColumn(), CounterDefinition.DEFAULT_COUNT_COLUMN))
                .syncInterval(requireNonNullElse(counter.syncInterval(), CounterDefinition.DEFAULT_SYNC_INTERVAL))
                .createTable(!Boolean.FALSE.equals(properties.createTable()))
                .uniqueVisitors(Boolean.TRUE.equals(counter.uniqueVisitors()));
        String oncePer = counter.oncePer();
        if (oncePer != null && !oncePer.equalsIgnoreCase("none")) {
            definition.oncePer(Schedule.duration(prefix + "once-per", oncePer));
        }
        if (counter.store() != null) {
            definition.store(new LazyStore(hostBeans.bean(prefix + "store", counter.store(), ViewStore.class)));
        }
        if (counter.table() != null) {
            definition.dataSource(hostBeans.dataSource(prefix + "data-source", counter.dataSource()));
        } else if (counter.store() != null) {
            hostBeans
                    .findDataSource(prefix + "data-source", counter.dataSource())
                    .ifPresent(definition::dataSource);
        } else {
            refuseWithout("table or store", prefix + "data-source", counter.dataSource());
            refuseWithout("table or store", prefix + "sync-interval", counter.syncInterval());
        }
        if (counter.path() == null) {
            refuseWithout("path", prefix + "method", counter.method());
            refuseWithout("path", prefix + "ignore-user-agents", counter.ignoreUserAgents());
        }
        counter.boards().forEach((board, points) -> {
            checkBoard(prefix + "boards." + board, board, properties);
            definition.board(board, points);
        });
        return definition.build();
    }

    private static void checkBoard(String property, String name, RankCacheProperties properties) {
        try {
            new Names<>("board", properties.boards()).get(name);
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingException(
                    property, String.valueOf(e.getMessage()), "Name an entry of rankcache.boards.");
        }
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

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(name = "jakarta.servlet.Filter")
    static class ServletCounting {
        /** Its default order is the last, which is behind the filters that set the principal and the address. */
        @Bean
        FilterRegistrationBean<ViewCountingFilter> rankCacheViewCountingFilter(
                RankCacheProperties properties, Counters counters, ObjectProvider<VisitorResolver> visitors) {
            List<CountedPath> paths = new ArrayList<>();
            properties.views().forEach((name, counter) -> {
                if (counter.path() != null) {
                    paths.add(new CountedPath(
                            prefix(name),
                            counters.service().views(name),
                            counter.path(),
                            counter.method(),
                            counter.ignoreUserAgents()));
                }
            });
            var registration = new FilterRegistrationBean<>(new ViewCountingFilter(paths, visitors.getIfAvailable()));
            registration.setEnabled(!paths.isEmpty());
            return registration;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class NoReactiveCounting {
        NoReactiveCounting(RankCacheProperties properties) {
            properties.views().forEach((name, counter) -> {
                if (counter.path() != null) {
                    throw new InvalidSettingException(
                            prefix(name) + "path",
                            Names.quote(counter.path()) + " needs a servlet application, and this one is reactive.",
                            "Remove it, and call Views.record in the handler.");
                }
            });
        }
    }
}
