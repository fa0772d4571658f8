package io.github.rankcache.view.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionOperations;

/** The view counters of one node. */
public final class Counters implements Feature {
    private final Names<Counter> counters;
    private final List<Part> parts;
    private final ViewCounter service = new Service();

    /**
     * Creates the counters, without I/O.
     *
     * @param points takes the points of counters that feed boards
     * @param hostWrites runs {@code ViewStore.add} in a transaction of the host's, if it has any
     */
    public Counters(
            Node node, List<CounterDefinition> definitions, PointSink points, TransactionOperations hostWrites) {
        Map<String, Counter> byName = new LinkedHashMap<>();
        for (CounterDefinition definition : definitions) {
            Setup setup = new Setup(node, definition);
            byName.put(definition.name(), new Counter(setup, store(setup, hostWrites), points));
        }
        this.counters = new Names<>("counter", byName);
        this.parts = byName.values().stream().map(Counter::part).toList();
    }

    private static @Nullable Store store(Setup setup, TransactionOperations hostWrites) {
        CounterDefinition definition = setup.definition();
        Node node = setup.node();
        Sql sql = definition.dataSource() == null
                ? null
                : new Sql(
                        node.database(definition.dataSource()), node.settings().leaseTime());
        if (definition.table() != null) {
            return new TableStore(setup, definition.table(), requireNonNull(sql));
        }
        return definition.store() == null ? null : new HostStore(setup, definition.store(), sql, hostWrites);
    }

    /** Returns the public service, which is not this object so that a host can replace the one and keep the other. */
    public ViewCounter service() {
        return service;
    }

    @Override
    public CompletableFuture<Void> start() {
        List<CompletableFuture<Void>> starts =
                counters.values().stream().map(Counter::start).toList();
        // A wrong setting must not hide behind another counter's passing failure, which its job logs and retries.
        return Futures.all(starts.stream()
                .map(start ->
                        start.exceptionallyCompose(failure -> Futures.unwrap(failure) instanceof InvalidSettingException
                                ? start
                                : CompletableFuture.completedFuture(null)))
                .toList());
    }

    @Override
    public void stop() {
        counters.values().forEach(Counter::stop);
    }

    @Override
    public List<Part> parts() {
        return parts;
    }

    private final class Service implements ViewCounter {
        @Override
        public Views views(String name) {
            return counters.get(name);
        }

        @Override
        public Set<String> names() {
            return counters.names();
        }

        @Override
        public void flush() {
            Futures.join(Futures.each(counters.values(), Counter::send));
            counters.values().forEach(Counter::givePoints);
        }
    }
}
