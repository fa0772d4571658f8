package io.github.rankcache.counter.internal;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.feed.PointSink;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.transaction.support.TransactionOperations;

/** A namespace, a database with a {@code post} table, and the nodes that one test runs on them. */
final class Site implements AutoCloseable {
    /** Longer than any stall of the machine. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    final TestRedis redis;
    final Database database;
    final MovableClock clock = MovableClock.at("2024-03-01T12:00:00Z");
    private final GivenPoints given = new GivenPoints();
    final Queue<Points> points = given.all;
    PointSink boards = given;
    NodeSettings settings = NodeSettings.builder(TestRedis.namespace())
            .timeout(PATIENCE)
            .leaseTime(PATIENCE)
            .build();
    TransactionOperations hostTransactions = TransactionOperations.withoutTransaction();

    private final List<Node> nodes = new ArrayList<>();

    public record Points(String board, @Nullable String scope, String id, double points, Instant at) {}

    record Running(Node node, RunningCounters counters) {
        Views views() {
            return counters.viewService().views("post");
        }

        void flush() {
            counters.viewService().flush();
        }

        /** Sends the views to Redis. Unlike a flush, it does not sync a counter that feeds boards. */
        void send() {
            node.buffer().flush().join();
        }

        Monitored part() {
            return counters.monitored().get(0);
        }

        long figure(String name) {
            return (long) part().metrics().stream()
                    .filter(reading ->
                            reading.name().equals(name) || reading.tags().containsValue(name))
                    .findFirst()
                    .orElseThrow()
                    .value()
                    .getAsDouble();
        }
    }

    Site() {
        this(TestRedis.shared(), TestDatabase.H2);
    }

    Site(TestDatabase kind) {
        this(TestRedis.shared(), kind);
    }

    Site(TestRedis redis, TestDatabase kind) {
        this(redis, kind.create());
    }

    Site(TestRedis redis, Database database) {
        this.redis = redis;
        this.database = database;
        sql("create table post (id bigint primary key, view_count bigint)");
    }

    /** A counter with no store, which syncs only when told to. */
    static TestCounter counter() {
        return new TestCounter();
    }

    TestCounter inTable() {
        return counter().table("post").dataSource(database.dataSource());
    }

    Running start(TestCounter definition) {
        return start(definition, redis.connectionFactory());
    }

    Running start(TestCounter definition, RedisConnectionFactory connections) {
        Running running = create(definition, connections);
        running.node().start(List.of(running.counters()));
        return running;
    }

    Running create(TestCounter definition, RedisConnectionFactory connections) {
        Node node = newNode(connections);
        return new Running(node, new RunningCounters(node, List.of(definition.build()), boards));
    }

    Node newNode(RedisConnectionFactory connections) {
        Node node = new Node(settings, connections, clock, hostTransactions);
        nodes.add(node);
        return node;
    }

    /** Returns another pool of the same database, which can be configured until its first use. */
    HikariDataSource newPool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.user());
        pool.setMaximumPoolSize(4);
        return pool;
    }

    void sql(String statement) {
        database.jdbc().execute(statement);
    }

    void post(long id, Long views) {
        database.jdbc().update("insert into post values (?, " + views + ")", id);
    }

    void posts(int count) {
        database.transactions()
                .executeWithoutResult(status -> database.jdbc()
                        .batchUpdate(
                                "insert into post values (?, 0)",
                                IntStream.rangeClosed(1, count)
                                        .mapToObj(id -> new Object[] {id})
                                        .toList()));
    }

    long stored(long id) {
        return number("select view_count from post where id = " + id);
    }

    long number(String query) {
        return database.jdbc().queryForObject(query, Long.class);
    }

    Map<String, Double> pointsById() {
        Map<String, Double> sums = new TreeMap<>();
        points.forEach(given -> sums.merge(given.id(), given.points(), Double::sum));
        return sums;
    }

    CounterKeys keys() {
        return new CounterKeys(settings.namespace(), "post");
    }

    /** Leaves an amount of either sign in Redis as a write would, but for the cached total. */
    void putPending(int id, long amount, @Nullable LocalDate day) {
        Shard shard = keys().shardOf("" + id);
        HashOperations<String, String, String> hashes = redis.template().opsForHash();
        hashes.increment(shard.pending(), "" + id, amount);
        hashes.increment(shard.state(), "unsynced", amount);
        hashes.putIfAbsent(shard.state(), "since", "" + System.currentTimeMillis() * 1000);
        if (day != null) {
            String earlier = hashes.get(shard.days(), "" + id);
            hashes.put(shard.days(), "" + id, (earlier == null ? "" : earlier + " ") + day.toEpochDay() + ":" + amount);
        }
    }

    /** Does what time would do to the cached totals. */
    void expireTotals() {
        redis.keys(settings.namespace()).stream()
                .filter(key -> key.contains(":total:"))
                .forEach(redis.template()::delete);
    }

    static void record(Running node, Object id, int times) {
        for (int i = 0; i < times; i++) {
            node.views().record(id);
        }
    }

    static void inParallel(int threads, IntConsumer work) throws Exception {
        CyclicBarrier together = new CyclicBarrier(threads);
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Callable<Integer>> tasks = IntStream.range(0, threads)
                    .<Callable<Integer>>mapToObj(thread -> () -> {
                        together.await();
                        work.accept(thread);
                        return thread;
                    })
                    .toList();
            for (Future<Integer> result : pool.invokeAll(tasks)) {
                result.get();
            }
        } finally {
            pool.shutdown();
        }
    }

    @Override
    public void close() {
        nodes.forEach(Node::stop);
        database.close();
        redis.close();
    }
}
