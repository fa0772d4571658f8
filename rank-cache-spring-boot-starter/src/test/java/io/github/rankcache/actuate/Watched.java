package io.github.rankcache.actuate;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.concurrent.Semaphore;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** A blog with Actuator and one of everything, on a Redis and a database that a test may break. */
final class Watched implements AutoCloseable {
    record Post(long id, String title) {}

    final TestRedis redis = TestRedis.start();
    final Database database = Hosts.blog();
    final MovableClock clock = MovableClock.at("2026-03-02T12:00:00Z");
    /** A task with the payload "wait" takes a permit; one with "fail" throws. */
    final Semaphore permits = new Semaphore(0);

    final ConfigurableApplicationContext context;

    Watched(WebApplicationType web, String... properties) {
        database.jdbc().execute("alter table post add changed timestamp; alter table post add like_count int");
        SpringApplicationBuilder application = web == WebApplicationType.NONE
                ? Hosts.application(MetersAndHealthOnly.class).properties("spring.boot.enableautoconfiguration=false")
                : Hosts.application();
        context = application
                .web(web)
                .properties(redis.propertyValues())
                .properties(database.propertyValues())
                .properties(
                        "rankcache.boards.hot.query=select post_id as id, created_at as event_time from comment",
                        "rankcache.boards.read.windows=all",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.sync-interval=1h",
                        "rankcache.caches.post.query=select id, title, changed from post",
                        "rankcache.caches.post.changed-column=changed",
                        "rankcache.caches.post.poll-interval=100ms",
                        "rankcache.caches.post.local=true",
                        "rankcache.tasks.poll-interval=50ms",
                        "rankcache.tasks.max-attempts=1",
                        "rankcache.tasks.concurrency=1")
                .properties(properties)
                .initializers(starting -> {
                    starting.getBeanFactory().registerSingleton("clock", clock);
                    starting.getBeanFactory().registerSingleton("mail", new Mail());
                })
                .run();
    }

    Board hot() {
        return context.getBean(RankService.class).board("hot");
    }

    /** Saves a comment on a post, and adds its point. */
    void comment(long post) {
        saveComment(post);
        hot().add(post, 1);
    }

    void saveComment(long post) {
        database.jdbc().update("insert into comment values (?, ?)", post, clock.instant());
    }

    Views views() {
        return context.getBean(ViewCounter.class).views("post");
    }

    PreloadedCache<Post> posts() {
        return context.getBean(PreloadRegistry.class).cache("post", Post.class);
    }

    void rename(String table, String to) {
        database.jdbc().execute("alter table " + table + " rename to " + to);
    }

    @Override
    public void close() {
        context.close();
        database.close();
        redis.close();
    }

    /** Starts in a fraction of the time that every auto-configuration on the class path takes. */
    @ImportAutoConfiguration({
        DataRedisAutoConfiguration.class,
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        MetricsAutoConfiguration.class,
        SimpleMetricsExportAutoConfiguration.class,
        RankCacheAutoConfiguration.class,
        RankCacheActuatorAutoConfiguration.class
    })
    static class MetersAndHealthOnly {}

    private final class Mail implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "mail";
        }

        @Override
        public void handle(DelayedTask task) {
            if (task.payload().equals("fail")) {
                throw new IllegalStateException("No mail today");
            }
            if (task.payload().equals("wait")) {
                permits.acquireUninterruptibly();
            }
        }
    }
}
