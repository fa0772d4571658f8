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
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** Runs a test context's node on request, and removes what it stored when the context closes. */
final class Tester implements RankCacheTester, SmartLifecycle, DisposableBean {
    /** The property source with the namespace that was made for this context. */
    static final String NAMESPACE_SOURCE = "rankCacheTestNamespace";

    private static final Log log = LogFactory.getLog(Tester.class);

    private final NodeStatus status;
    private final Node node;
    private final Boards boards;
    private final RunningCounters counters;
    private final Caches caches;
    private final RedisConnectionFactory connections;
    private final int phase;
    private final boolean background;
    private volatile boolean rolledBack;
    private volatile boolean running;

    Tester(
            NodeStatus status,
            Boards boards,
            RunningCounters counters,
            Caches caches,
            RedisConnectionFactory connections,
            ConfigurableEnvironment environment,
            BeanFactory beans) {
        this.status = status;
        this.node = status.node();
        this.boards = boards;
        this.counters = counters;
        this.caches = caches;
        this.connections = connections;
        this.phase = beans.getBean("rankCacheLifecycle", SmartLifecycle.class).getPhase() + 1;
        this.background = environment.getProperty("rankcache-test.background", Boolean.class, false);
        requireOwnNamespace(environment);
        PrivateRedis.check(environment, connections);
        if (!background) {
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
        Assert.state(
                !(background && HostTransaction.isActive()),
                "With rankcache-test.background, following cannot see this transaction's rows and would undo settle()."
                        + " Remove that property, or @Transactional.");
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
                    rolledBack = true;
                }
            }
        });
    }

    /** Loads what SQL has, once the test has also deleted what it committed. */
    void afterTest() {
        if (rolledBack) {
            rolledBack = false;
            follow();
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Only a running node finds a cache's values. If the context was merely paused, its restart loads them again. */
    @Override
    public void stop() {
        running = false;
        cleanUp(() -> {
            caches.clear();
            delete(key -> key.contains(":cache-"));
        });
    }

    /** Comes after the node's last sync, which writes to Redis and to the ledger. */
    @Override
    public void destroy() {
        cleanUp(() -> {
            if (connections instanceof Lifecycle stopped) {
                stopped.start();
            }
            delete(key -> true);
            counters.deleteLedger();
        });
    }

    private void cleanUp(Runnable step) {
        try {
            if (status.hasStarted()) {
                step.run();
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
        return phase;
    }
}
