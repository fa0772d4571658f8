package io.github.rankcache.internal.job;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.settings.Schedule;
import io.github.rankcache.internal.sql.Database;
import java.sql.Timestamp;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Keeps a node whose machine has the wrong time from rolling over or deleting anything by it.
 *
 * <p>The node's time agrees with a server's if its {@code Clock} or its machine is within
 * {@link Schedule#CLOCK_TOLERANCE} of it, so a {@code Clock} that a test moves is trusted. A server's time is carried
 * forward by {@link System#nanoTime()}, which shows a jump of the machine's clock without any I/O.
 */
public final class ClockCheck {
    private static final Log log = LogFactory.getLog(ClockCheck.class);

    private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(1);

    /** A database that we do not know gives its time in a zone that we do not know either. */
    private static final Duration ZONES = Duration.ofHours(26);

    private final Clock clock;
    private final Clock machine;
    private final Map<DataSource, Database> databases;
    private final Executor executor;
    private volatile @Nullable ServerTime redis;
    private volatile @Nullable ServerTime database;

    // Guarded by this.
    private CompletableFuture<Void> asking = CompletableFuture.completedFuture(null);
    private Deadline askDatabasesAt = Deadline.after(Duration.ZERO);
    private Deadline askRedisAt = Deadline.after(Duration.ZERO);

    private record ServerTime(long millis, long atNanos, Duration tolerance) {
        long behind(Clock other) {
            return other.millis() - millis - (System.nanoTime() - atNanos) / 1_000_000;
        }

        boolean agreesWith(Clock other) {
            return Math.abs(behind(other)) <= tolerance.toMillis();
        }
    }

    /** {@code databases} are all that the node uses, and may still grow. */
    public ClockCheck(Clock clock, Clock machine, Map<DataSource, Database> databases, Executor executor) {
        this.clock = clock;
        this.machine = machine;
        this.databases = databases;
        this.executor = executor;
    }

    private boolean agrees(@Nullable ServerTime server) {
        return server != null && (server.agreesWith(machine) || server.agreesWith(clock));
    }

    /**
     * Takes Redis's time. If the node's differs, the result waits for the databases to say which of the two is right.
     */
    public synchronized CompletableFuture<Void> compareWithRedis(long micros) {
        redis = new ServerTime(micros / 1000, System.nanoTime(), Schedule.CLOCK_TOLERANCE);
        if (agrees(redis) || agrees(database)) {
            return CompletableFuture.completedFuture(null);
        }
        if (asking.isDone() && askDatabasesAt.hasPassed()) {
            askDatabasesAt = Deadline.after(ASK_AGAIN_AFTER);
            asking = CompletableFuture.runAsync(this::askDatabases, executor);
        }
        return asking;
    }

    private void askDatabases() {
        for (Database each : databases.values()) {
            try {
                if (!agrees(database)) {
                    database = timeOf(each);
                }
            } catch (RuntimeException e) {
                log.debug("Could not read the time of a database", e);
            }
        }
    }

    /**
     * Throws unless the node's time agrees with that of Redis or of a database. Does no I/O.
     *
     * @param askRedis begins to fetch the time for {@link #compareWithRedis}, as what is known of it may be out of date
     */
    public void requireAgreement(Supplier<CompletableFuture<?>> askRedis) {
        ServerTime known = redis;
        if (known != null && !agrees(known) && !agrees(database)) {
            if (isTimeToAskRedis()) {
                var unused = askRedis.get();
            }
            throw disagreement(known, "Redis's");
        }
    }

    private synchronized boolean isTimeToAskRedis() {
        boolean due = askRedisAt.hasPassed();
        askRedisAt = due ? Deadline.after(ASK_AGAIN_AFTER) : askRedisAt;
        return due;
    }

    /** Asks a database whose rows are about to be deleted by their date, and throws unless its time agrees. */
    public void requireAgreementWith(DataSource dataSource) {
        ServerTime time = timeOf(requireNonNull(databases.get(dataSource)));
        if (!agrees(time)) {
            throw disagreement(time, "the database's");
        }
    }

    private RankCacheException disagreement(ServerTime server, String whose) {
        long minutes = server.behind(machine) / 60_000;
        return new RankCacheException(
                "This machine's clock is " + Math.abs(minutes) + " minutes " + (minutes > 0 ? "ahead of " : "behind ")
                        + whose + ", so nothing is done that goes by the date. Set the clock that is wrong.");
    }

    private static ServerTime timeOf(Database database) {
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        String seconds = switch (database.dialect()) {
            case H2, POSTGRESQL -> "select extract(epoch from current_timestamp)";
            case MYSQL, MARIADB -> "select unix_timestamp()";
            case OTHER -> null;
        };
        long millis = database.limit()
                .forCaller(() -> seconds != null
                        ? (long) (1000 * requireNonNull(jdbc.queryForObject(seconds, Double.class)))
                        : standardTime(jdbc).getTime());
        return new ServerTime(millis, System.nanoTime(), seconds != null ? Schedule.CLOCK_TOLERANCE : ZONES);
    }

    private static Timestamp standardTime(JdbcTemplate jdbc) {
        try {
            return requireNonNull(jdbc.queryForObject("select current_timestamp", Timestamp.class));
        } catch (DataAccessException needsATable) {
            return requireNonNull(jdbc.queryForObject("select current_timestamp from dual", Timestamp.class));
        }
    }
}
