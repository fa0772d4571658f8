package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A cache's source, seen as keys and values. */
final class Rows {
    private final CacheDefinition definition;
    private final Node node;
    private final Source source;
    private final RowEncoder encoder;
    private final Activity loads;

    Rows(CacheDefinition definition, Node node, Keys keys, Source source) {
        this.definition = definition;
        this.node = node;
        this.source = source;
        this.encoder = new RowEncoder(definition, keys);
        this.loads = new Activity(node.clock());
    }

    Activity loads() {
        return loads;
    }

    /** Finds the host's beans, and checks what can only be checked with them or with the database. */
    void prepare() {
        Stream.of(definition.valueHandler(), definition.keyHandler())
                .filter(Objects::nonNull)
                .forEach(HostBean::get);
        source.prepare();
        if (!source.loadsKeys()) {
            DefinitionRules.checkReloadsSuffice(
                    definition, node.clock().instant(), node.settings().zone());
        }
    }

    boolean loadsKeys() {
        return explained(source::loadsKeys);
    }

    /**
     * Tells whether a read on this thread could see uncommitted or outdated rows, and so must not be stored. Besides a
     * transaction, that is an open persistence context for the host's own code, which keeps entities as it first read
     * them.
     */
    boolean readsAreTainted() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                || (callsHost()
                        && !TransactionSynchronizationManager.getResourceMap().isEmpty());
    }

    void readAll(RowEncoder.Sink sink) {
        inHostRead(() -> source.readAll(row -> encoder.encode(row, sink)));
    }

    /** Returns the values of these keys, in order. */
    List<Value> load(List<Target> targets) {
        Gatherer gatherer = new Gatherer(targets);
        List<CacheKey> keys = targets.stream().map(Target::key).distinct().toList();
        return explained(() -> loads.run(() -> {
            inHostRead(() -> source.read(keys, row -> encoder.encode(row, gatherer)));
            return gatherer.values();
        }));
    }

    /** Answers in place of Redis, for a few callers at a time, so that they cannot take the host's whole pool. */
    List<Value> fallBack(List<Target> targets) {
        Supplier<List<Value>> read = () -> loadsKeys() ? load(targets) : search(targets);
        DataSource pool = definition.dataSource();
        boolean hasConnection = pool != null && TransactionSynchronizationManager.hasResource(pool);
        return pool == null || hasConnection ? read.get() : node.database(pool).forCaller(read);
    }

    /** Looks through all rows, for no longer than the timeout. */
    private List<Value> search(List<Target> targets) {
        Gatherer gatherer = new Gatherer(targets);
        Deadline deadline = node.redis().deadline();
        return explained(() -> loads.run(() -> {
            inHostRead(() -> {
                try {
                    source.readAll(row -> {
                        encoder.encode(row, gatherer);
                        if (gatherer.isComplete()) {
                            throw new Found();
                        }
                        if (deadline.hasPassed()) {
                            throw new RankCacheException(
                                    "Redis did not answer, and reading all rows takes longer than rankcache.timeout");
                        }
                    });
                } catch (Found e) {
                    // The rest of the rows are not needed.
                }
            });
            return gatherer.values();
        }));
    }

    private boolean callsHost() {
        return definition.handler() != null || definition.valueHandler() != null;
    }

    private void inHostRead(Runnable read) {
        if (!callsHost() || TransactionSynchronizationManager.isActualTransactionActive()) {
            read.run();
            return;
        }
        node.inHostRead(() -> {
            read.run();
            return true;
        });
    }

    private <T> T explained(Supplier<T> read) {
        try {
            return read.get();
        } catch (RuntimeException e) {
            throw new RankCacheException(
                    "Cache " + definition.name() + " could not read its source: "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
                    e);
        }
    }

    private static final class Found extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Keeps the rows of the wanted keys. */
    private final class Gatherer implements RowEncoder.Sink {
        private final List<Target> targets;
        private final Map<String, ValueBuilder> wanted = new HashMap<>();
        private int found;

        Gatherer(List<Target> targets) {
            this.targets = targets;
            targets.forEach(target -> wanted.put(target.redisKey(), new ValueBuilder(definition)));
        }

        @Override
        public void accept(Target target, Value row) {
            ValueBuilder value = wanted.get(target.redisKey());
            if (value != null && value.add(row)) {
                found++;
            }
        }

        @Override
        public void skip(String why) {}

        boolean isComplete() {
            return !definition.type().isCollection() && found == wanted.size();
        }

        List<Value> values() {
            return targets.stream()
                    .map(target -> requireNonNull(wanted.get(target.redisKey())).build())
                    .toList();
        }
    }
}
