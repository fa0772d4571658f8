package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisNode;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Puts an application with ten connections and 128 MB through each fault, first without the library and then with it.
 */
@Tag("full")
class GoodGuestTests extends Drill {
    private static final int LOCKED_POST = OrdinaryApplication.EDITED_POSTS + 1;
    private static final int FULL_POST = OrdinaryApplication.EDITED_POSTS + 2;
    private static final String DATABASE_DOWN = "the database is down";

    private FaultyProxy toRedis;
    private FaultyProxy toDatabase;
    private RedisNode server;
    private ChildJvm application;
    private boolean libraryOn;

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, pg_sleep(3), true", "MARIADB, sleep(3), false"})
    void noTransactionFailsBecauseOfUsAndEveryViewArrives(TestDatabase kind, String sleep, String autoCommit) {
        open(RedisStack.configured().with(RedisStack.Topology.STANDALONE), kind);
        server = redis.masters().get(0);
        toRedis = proxyToRedis();
        toDatabase = proxyTo(kind.port());
        blog.jdbc.execute("alter table post add edits bigint default 0");
        blog.jdbc.execute("alter table post add body text");
        blog.jdbc.update("update post set body = ?", "x".repeat(8000));
        closeLater(database.through(toDatabase)).properties().forEach(blog::setSpring);
        blog.setSpring("spring.datasource.hikari.maximum-pool-size", "10")
                .setSpring("spring.datasource.hikari.connection-timeout", "2000")
                .setSpring("spring.datasource.hikari.auto-commit", autoCommit)
                // The default, with which a write that waits still fits in the application's transactions.
                .set("timeout", "2s")
                .set("views.post.sync-interval", "200ms")
                .set("views.flood.once-per", "1m")
                .set("caches.post.query", "select id, title, body from post")
                // The limit makes it sleep once, and not for each row.
                .set("caches.slow.query", "select id, title from post, (select " + sleep + " as slept limit 1) s")
                .set("caches.slow.preload", "none");

        Map<String, Long> without = failuresByFault(false);
        Map<String, Long> with = failuresByFault(true);

        assertThat(without.remove(DATABASE_DOWN)).isPositive();
        assertThat(without.values()).containsOnly(0L);
        assertThat(with).as(this::output).containsAllEntriesOf(without);
    }

    private Map<String, Long> failuresByFault(boolean on) {
        libraryOn = on;
        blog.set("enabled", Boolean.toString(on));
        application = closeLater(ChildJvm.start(
                List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"), OrdinaryApplication.class, blog.propertyValues()));

        Map<String, LongSupplier> faults = new LinkedHashMap<>();
        faults.put("none", this::workUntilViewsArrive);
        faults.put("a viewed row is locked", this::lockedRow);
        faults.put("a count is at its maximum", this::fullRow);
        faults.put("many slow misses", () -> tell("miss") + tell("work"));
        faults.put("ever new pages", () -> tell("page") + tell("work"));
        faults.put("Redis refuses connections", () -> during(toRedis::refuse, toRedis::heal, "work", "work"));
        faults.put(
                "Redis refuses writes",
                () -> during(
                        () -> server.call("CONFIG", "SET", "min-replicas-to-write", "1"),
                        () -> server.call("CONFIG", "SET", "min-replicas-to-write", "0"),
                        "work"));
        faults.put("Redis hangs under a flood", () -> during(redis::freeze, redis::thaw, "work", "flood", "work"));
        faults.put(DATABASE_DOWN, () -> during(toDatabase::refuse, toDatabase::heal, "try", "try"));

        Map<String, Long> failures = new LinkedHashMap<>();
        faults.forEach((name, fault) -> failures.put(name, fault.getAsLong()));

        application.send("finish");
        String recorded = application.awaitLine("views: ");
        application.send("exit");
        assertThat(application.awaitExit()).isZero();
        assertThat("views: " + blog.storedViews()).as(this::output).isEqualTo(recorded);
        return failures;
    }

    private long lockedRow() {
        return database.transactions().execute(status -> {
            blog.jdbc.update("update post set title = 'Being edited' where id = ?", LOCKED_POST);
            return workUntilViewsArrive() + workUntilViewsArrive();
        });
    }

    private long fullRow() {
        long before = database.transactions().execute(status -> {
            long count = blog.jdbc.queryForObject(
                    "select view_count from post where id = ? for update", Long.class, FULL_POST);
            blog.jdbc.update("update post set view_count = ? where id = ?", Long.MAX_VALUE, FULL_POST);
            return count;
        });
        long failed = workUntilViewsArrive() + workUntilViewsArrive();
        blog.jdbc.update("update post set view_count = ? where id = ?", before, FULL_POST);
        return failed;
    }

    private long during(Runnable fault, Runnable repair, String... commands) {
        long failed = 0;
        fault.run();
        try {
            for (String command : commands) {
                failed += tell(command);
            }
        } finally {
            repair.run();
        }
        return failed + workUntilViewsArrive();
    }

    /** With the library on, this lasts until every post that is being edited has had more views synced. */
    private long workUntilViewsArrive() {
        List<Long> before = countsOfEditedPosts();
        long failed = tell("work");
        if (libraryOn) {
            eventually()
                    .untilAsserted(() -> assertThat(countsOfEditedPosts())
                            .zipSatisfy(before, (now, then) -> assertThat(now).isGreaterThan(then)));
        }
        return failed + tell("try");
    }

    /** Reads on a thread of its own, which is outside the transaction that may be holding a lock. */
    private List<Long> countsOfEditedPosts() {
        return CompletableFuture.supplyAsync(() -> blog.jdbc.queryForList(
                        "select view_count from post where id <= ? order by id",
                        Long.class,
                        OrdinaryApplication.EDITED_POSTS))
                .join();
    }

    private String output() {
        return String.join("\n", application.lines());
    }

    private long tell(String command) {
        application.send(command);
        return Long.parseLong(
                application.awaitLine(line -> line.startsWith("failed: ")).substring("failed: ".length()));
    }
}
