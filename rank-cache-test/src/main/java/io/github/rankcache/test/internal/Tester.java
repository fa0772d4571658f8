package io.github.rankcache.test.internal;

import io.github.rankcache.autoconfigure.internal.Keyspace;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.cache.internal.Caches;
import io.github.rankcache.counter.internal.RunningCounters;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.internal.transaction.Loan;
import io.github.rankcache.internal.transaction.OpenSession;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.test.RankCacheTester;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs a test context's node on request, and removes what it stored when the context stops. */
final class Tester implements RankCacheTester, SmartLifecycle {
    /** The property source with the namespace that was made for this context. */
    static final String NAMESPACE_SOURCE = "rankCacheTestNamespace";

    private static final Log log = LogFactory.getLog(Tester.class);

    private final NodeStatus status;
    private final Node node;
    private final Boards boards;
    private final RunningCounters counters;
    private final Caches caches;
    private final SmartLifecycle nodeLifecycle;
    private volatile boolean running;

    Tester(
            NodeStatus status,
            Boards boards,
            RunningCounters counters,
            Caches caches,
            ConfigurableEnvironment environment,
            BeanFactory beans) {
        this.status = status;
        this.node = status.node();
        this.boards = boards;
        this.counters = counters;
        this.caches = caches;
        this.nodeLifecycle = beans.getBean("rankCacheLifecycle", SmartLifecycle.class);
        requireOwnNamespace(environment);
        if (!environment.getProperty("rankcache-test.background", Boolean.class, false)) {
            node.jobs().test().runOnlyOnRequest();
        }
    }

    /** An application that has no name gets no namespace, and its node refuses to start, as in production. */
    private void requireOwnNamespace(ConfigurableEnvironment environment) {
        PropertySource<?> made = environment.getPropertySources().get(NAMESPACE_SOURCE);
        boolean named = environment.containsProperty("rankcache.namespace")
                || environment.containsProperty("spring.application.name");
        if (made == null ? named : !node.settings().namespace().equals(made.getProperty("rankcache.namespace"))) {
            throw new InvalidSettingException(
                    "rankcache.namespace",
                    "rank-cache-test could not give this context a namespace of its own, and empties no other.",
                    "Set it in a file, in the test's properties or with @DynamicPropertySource, and not from a bean.");
        }
    }

    @Override
    public void settle() {
        if (status.hasStarted()) {
            joinTransaction();
            OpenSession.flush();
            HostTransaction.actAsIfCommitted();
            follow();
        }
    }

    /** A cache's or board's query may select a count, and a board's details are a cache. */
    private void follow() {
        Futures.join(node.buffer().flush());
        // Redis keeps a total for a minute, and would miss a change that the test made to its column.
        delete(key -> key.contains(":view:{") && key.contains("}:total:"));
        counters.settle();
        caches.settle();
        boards.settle();
    }

    @Override
    public void reset() {
        if (status.hasStarted()) {
            HostTransaction.actAsIfCommitted();
            empty();
        }
    }

    private void empty() {
        Futures.join(node.buffer().flush());
        caches.clear();
        node.leases().releaseAll();
        delete(key -> true);
        // Under their old ids, the writers would report that Redis has lost their views.
        node.buffer().start();
        boards.openEmpty();
    }

    private void delete(Predicate<String> keys) {
        try (Keyspace keyspace = new Keyspace(node.redis())) {
            keyspace.delete(node.settings().namespace() + ":", keys);
        }
    }

    /** Lends this thread's transaction to the node until it ends, and forgets everything unless it commits. */
    void joinTransaction() {
        if (node.jobs().test().isLent()
                || !HostTransaction.isActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return;
        }
        node.jobs().test().lend(Loan.ofTransaction());
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int outcome) {
                node.jobs().test().lend(Loan.NONE);
                if (outcome != STATUS_COMMITTED && status.hasStarted()) {
                    empty();
                    follow();
                }
            }
        });
    }

    @Override
    public void start() {
        running = true;
    }

    /** The last sync writes to Redis and to the ledger, so the node has to stop before they are cleared. */
    @Override
    public void stop() {
        running = false;
        try {
            if (status.hasStarted()) {
                caches.clear();
                nodeLifecycle.stop();
                delete(key -> true);
                counters.deleteLedger();
            }
        } catch (RuntimeException e) {
            log.debug("Left data of the namespace " + node.settings().namespace() + " behind", e);
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return nodeLifecycle.getPhase() + 1;
    }
}
