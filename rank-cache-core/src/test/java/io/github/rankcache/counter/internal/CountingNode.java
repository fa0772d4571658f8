package io.github.rankcache.counter.internal;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.view.ViewCounter;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.transaction.support.TransactionOperations;

/** A process that views rows of its own in rounds, reports each round that Redis has, and syncs without a break. */
final class CountingNode {
    static final int ROWS = 32;
    static final String FLUSHED = "flushed ";

    private static final int ROWS_PER_ROUND = 4;
    private static final Duration PACE = Duration.ofMillis(10);

    private CountingNode() {}

    static IntStream rowsOfRound(int firstRow, int round) {
        return IntStream.range(0, ROWS_PER_ROUND).map(i -> firstRow + (round * ROWS_PER_ROUND + i) % ROWS);
    }

    /** Takes Redis's port, the JDBC URL, the user, the namespace, its first row and whether Redis is a Cluster. */
    public static void main(String[] args) {
        // Jedis, since it loads in a fraction of the time.
        var connections = Boolean.parseBoolean(args[5])
                ? new JedisConnectionFactory(new RedisClusterConfiguration(List.of("127.0.0.1:" + args[0])))
                : new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", Integer.parseInt(args[0])));
        connections.afterPropertiesSet();
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(args[1] + "&prepareThreshold=0");
        pool.setUsername(args[2]);
        pool.setMaximumPoolSize(2);
        TransactionOperations none = TransactionOperations.withoutTransaction();
        NodeSettings settings =
                NodeSettings.builder(args[3]).leaseTime(Duration.ofMillis(200)).build();
        Node node = new Node(settings, connections, Clock.systemUTC(), none);
        CounterDefinition definition = new TestCounter()
                .table("post")
                .dailyTable("post_daily")
                .dataSource(pool)
                .syncInterval(PACE)
                .build();
        RunningCounters counters = new RunningCounters(node, List.of(definition), new GivenPoints());
        node.start(List.of(counters));

        Deadline end = Deadline.after(Duration.ofMinutes(10));
        for (int round = 0; !end.hasPassed(); round++) {
            rowsOfRound(Integer.parseInt(args[4]), round)
                    .forEach(counters.viewService().views("post")::record);
            do {
                LockSupport.parkNanos(PACE.toNanos());
            } while (!flushed(counters.viewService()) && !end.hasPassed());
            System.out.println(FLUSHED + round);
        }
    }

    private static boolean flushed(ViewCounter counter) {
        try {
            counter.flush();
            return true;
        } catch (RankCacheException e) {
            return false;
        }
    }
}
