package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

class StartAndStopTests {
    @AutoClose
    private final Database database = Hosts.blog();

    @Test
    @Tag("full")
    void twoNodesThatStartTogetherCountEachCommentOnce() throws Exception {
        OffsetDateTime written = OffsetDateTime.now(ZoneOffset.UTC).minusHours(1);
        IntStream.range(0, 100).forEach(i -> database.jdbc().update("insert into comment values (1, ?)", written));
        CyclicBarrier together = new CyclicBarrier(2);
        ApplicationContextRunner host = Hosts.withSql(TestRedis.shared(), database)
                .withBean(SmartInitializingSingleton.class, () -> () -> meet(together))
                .withPropertyValues(
                        "rankcache.boards.hot.query=select post_id as id, created_at as event_time from comment");
        Callable<Void> node = () -> {
            host.run(context -> {
                assertThat(context.getBean(RankService.class).board("hot").top(5))
                        .extracting(RankEntry::score)
                        .containsExactly(100.0);
                meet(together);
            });
            return null;
        };

        ExecutorService threads = Executors.newFixedThreadPool(2);
        try {
            for (Future<Void> started : threads.invokeAll(List.of(node, node))) {
                started.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void meet(CyclicBarrier barrier) {
        try {
            barrier.await(1, TimeUnit.MINUTES);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void closingTheApplicationSavesItsViewsWithoutAWarning() {
        ConfigurableApplicationContext context = Hosts.application()
                .properties(database.propertyValues())
                .properties(
                        "rankcache.flush-interval=1h",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.sync-interval=1h")
                .run();
        try (LogCapture log = LogCapture.start()) {
            try (context) {
                IntStream.range(0, 5)
                        .forEach(i ->
                                context.getBean(ViewCounter.class).views("post").record(1));
            }
            assertThat(log.warnings()).isEmpty();
        }
        assertThat(database.jdbc().queryForObject("select view_count from post where id = 1", Long.class))
                .isEqualTo(105);
    }

    @Test
    void aStoppedContextStartsAgain() {
        Hosts.withSql(TestRedis.shared(), database)
                .withPropertyValues("rankcache.views.post.table=post", "rankcache.views.post.sync-interval=100ms")
                .run(context -> {
                    context.stop();
                    context.start();
                    context.getBean(ViewCounter.class).views("post").record(2);
                    eventually()
                            .until(
                                    () -> database.jdbc()
                                            .queryForObject("select view_count from post where id = 2", Long.class),
                                    views -> views == 101);
                });
    }

    @Test
    void oneLineSumsUpWhatIsConfigured() {
        String namespace = TestRedis.namespace();
        try (LogCapture log = LogCapture.start()) {
            Hosts.minimal()
                    .withPropertyValues(
                            "rankcache.namespace=" + namespace,
                            "rankcache.zone=Asia/Shanghai",
                            "rankcache.boards.hot-posts=",
                            "rankcache.views.post=")
                    .run(context -> assertThat(log.messages())
                            .containsOnlyOnce("Started rank-cache: namespace \"" + namespace
                                    + "\", zone Asia/Shanghai, boards [hot-posts], counters [post], caches [],"
                                    + " queues []"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "allkeys-lru, 64mb, , true",
        "allkeys-lru, 64mb, true, false",
        "allkeys-lru, 0, , false",
        "volatile-lru, 64mb, , false"
    })
    void refusesARedisThatMayEvictAnyKey(String policy, String limit, String allowed, boolean refused) {
        try (TestRedis redis = TestRedis.start("--maxmemory-policy", policy, "--maxmemory", limit);
                LogCapture log = LogCapture.start()) {
            Hosts.minimal(redis)
                    .withPropertyValues("rankcache.allow-eviction=" + (allowed == null ? "" : allowed))
                    .run(context -> {
                        if (refused) {
                            assertThat(context)
                                    .getFailure()
                                    .rootCause()
                                    .hasMessageContainingAll(policy, "volatile-lru", "rankcache.allow-eviction");
                        } else {
                            assertThat(context).hasNotFailed();
                            assertThat(log.warnings()).isEmpty();
                        }
                    });
        }
    }
}
