package io.github.rankcache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.redis.Leases;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.internal.write.WriteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionOperations;

/**
 * One running copy of the library: what its features share, and the order in which they start and stop. Creating it
 * does no I/O.
 */
public final class Node {
    private static final Log log = LogFactory.getLog(Node.class);

    /** A cold JVM can need longer than {@code timeout} just to load the driver. */
    private static final Duration FIRST_CONNECTION = Duration.ofSeconds(10);

    private final NodeSettings settings;
    private final Clock clock;
    private final TransactionOperations hostReads;
    private final Timer timer = new Timer();
    private final Jobs jobs = new Jobs(timer);
    private final Redis redis;
    private final Leases leases;
    private final WriteBuffer buffer;
    private final Map<DataSource, Database> databases = new ConcurrentHashMap<>();
    private final Deque<Feature> started = new ArrayDeque<>();

    /** Creates a node. {@code hostReads} runs work in one read-only transaction of the host's, if it has any. */
    public Node(
            NodeSettings settings, RedisConnectionFactory connections, Clock clock, TransactionOperations hostReads) {
        this.settings = settings;
        this.clock = clock;
        this.hostReads = hostReads;
        this.redis = new Redis(connections, settings.timeout(), timer);
        this.leases = new Leases(redis, settings.namespace(), settings.leaseTime(), timer);
        this.buffer = new WriteBuffer(settings, redis, clock, timer);
    }

    public NodeSettings settings() {
        return settings;
    }

    public Clock clock() {
        return clock;
    }

    public Redis redis() {
        return redis;
    }

    public Jobs jobs() {
        return jobs;
    }

    public Timer timer() {
        return timer;
    }

    public Leases leases() {
        return leases;
    }

    public WriteBuffer buffer() {
        return buffer;
    }

    public Database database(DataSource dataSource) {
        return databases.computeIfAbsent(dataSource, source -> new Database(source, settings.timeout()));
    }

    /**
     * Calls one of the host's beans, and consumes what it returns, inside one read-only transaction of the host's, if
     * it has any.
     */
    public <T> T inHostRead(Supplier<T> work) {
        return requireNonNull(hostReads.execute(status -> work.get()));
    }

    /** Starts the features in order, and waits for their first loads for at most the start-up timeout. */
    public void start(List<? extends Feature> features) {
        Deadline deadline = Deadline.after(settings.startupTimeout());
        redis.open(Collections.min(List.of(FIRST_CONNECTION, settings.startupTimeout())));
        try {
            List<CompletableFuture<Void>> loads = new ArrayList<>();
            for (Feature feature : features) {
                started.push(feature);
                loads.add(feature.start());
            }
            loads.forEach(load -> awaitLoad(load, deadline));
            if (!Futures.all(loads).isDone()) {
                log.warn("Starting before everything is loaded, as rankcache.startup-timeout ("
                        + settings.startupTimeout().toMillis() + " ms) has passed. Loading goes on in the background: "
                        + behind(features));
            }
            features.forEach(Feature::serve);
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
    }

    private static String behind(List<? extends Feature> features) {
        return features.stream()
                .flatMap(feature -> feature.parts().stream())
                .flatMap(part -> part.behind().map(why -> part.name() + ": " + why).stream())
                .collect(Collectors.joining("; "));
    }

    private static void awaitLoad(CompletableFuture<Void> load, Deadline deadline) {
        try {
            deadline.await(load);
        } catch (RankCacheException e) {
            if (e.getCause() instanceof InvalidSettingException invalid) {
                throw invalid;
            }
            log.debug("A first load did not finish", e);
        }
    }

    /** Ends the background jobs, stops the features in reverse order, and sends what is still buffered. */
    public void stop() {
        jobs.stop(settings.timeout().multipliedBy(2));
        redis.awaitReturn();
        while (!started.isEmpty()) {
            try {
                started.pop().stop();
            } catch (RuntimeException e) {
                log.warn("Could not finish before shutdown: " + e.getMessage());
            }
        }
        buffer.flushAtShutdown();
        leases.releaseAll();
        redis.close();
    }
}
