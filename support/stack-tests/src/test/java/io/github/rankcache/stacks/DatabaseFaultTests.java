package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.stacks.Traffic.Read;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.StringUtils;

@Tag("full")
class DatabaseFaultTests extends Drill {

    @Test
    void viewsWaitInRedisWhileTheDatabaseIsDownForAMinute() {
        open(RedisStack.configured(), TestDatabase.POSTGRESQL);
        FaultyProxy proxy = proxyTo(TestDatabase.POSTGRESQL.port());
        closeLater(database.through(proxy)).properties().forEach(blog::setSpring);
        Traffic traffic = trafficThrough(blog.start(), blog.start());
        traffic.awaitVisits(600);
        LogCapture log = closeLater(LogCapture.start());

        proxy.refuse();
        eventually().during(Duration.ofMinutes(1)).atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
            traffic.awaitVisits(20);
            assertThat(traffic.failedReads()).doesNotContainKeys(Read.RANKING, Read.CACHE);
        });
        assertThat(blog.storedViews()).isNotEqualTo(traffic.views());
        proxy.heal();
        traffic.awaitRecovery();

        traffic.stopAndCheckTotals();
        List<String> certain = List.of("Syncing counter", "Reading the totals", "Board hot is answering");
        // A paced job may have no turn during the outage.
        List<String> subjects = Stream.concat(
                        certain.stream(),
                        Stream.of("Checking board hot", "Reading the new events of board hot", "Loading cache post"))
                .toList();
        assertThat(log.warnings()).allMatch(line -> subjects.stream().anyMatch(line::startsWith));
        for (String subject : subjects) {
            assertThat(log.warnings())
                    .as("at most one \"%s\" for each node", subject)
                    .filteredOn(line -> line.startsWith(subject))
                    .hasSizeBetween(certain.contains(subject) ? 1 : 0, 2);
        }
    }

    @Test
    void fallbacksToASlowDatabaseLeaveTheHostItsConnections() {
        open(RedisStack.configured(), TestDatabase.POSTGRESQL);
        Host host = blog.start();
        HikariPoolMXBean pool = host.bean(HikariDataSource.class).getHikariPoolMXBean();
        AtomicInteger refused = new AtomicInteger();
        redis.stop();

        List<CompletableFuture<Void>> callers = database.transactions().execute(status -> {
            blog.jdbc.execute("lock table post in access exclusive mode");
            List<CompletableFuture<Void>> started = IntStream.rangeClosed(1, Blog.POSTS)
                    .mapToObj(post -> CompletableFuture.runAsync(
                            () -> read(host, post, refused), call -> new Thread(call).start()))
                    .toList();
            eventually().until(() -> refused.get() + pool.getActiveConnections() + sharingAQuery() >= Blog.POSTS);

            assertThat(pool.getActiveConnections()).isBetween(1, 5);
            assertThat(host.bean(JdbcTemplate.class).queryForObject("select count(*) from comment", Long.class))
                    .isZero();
            return started;
        });

        callers.forEach(CompletableFuture::join);
        assertThat(host.posts().get(1)).isPresent();
    }

    /** Counts the callers who wait on another's connection: a cache's query has one parameter for each caller. */
    private long sharingAQuery() {
        blog.jdbc.execute("select pg_stat_clear_snapshot()");
        return blog
                .jdbc
                .queryForList(
                        "select query from pg_stat_activity where pg_backend_pid() = any(pg_blocking_pids(pid))"
                                + " and query like '%select id, title from post%'",
                        String.class)
                .stream()
                .mapToLong(query -> StringUtils.countOccurrencesOf(query, ", $"))
                .sum();
    }

    private static void read(Host host, int post, AtomicInteger refused) {
        try {
            if (post % 2 == 0) {
                host.views().count(post);
            } else {
                host.posts().get(post);
            }
        } catch (RankCacheException e) {
            refused.incrementAndGet();
        }
    }
}
