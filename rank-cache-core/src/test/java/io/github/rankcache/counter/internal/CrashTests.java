package io.github.rankcache.counter.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.ChildJvm;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class CrashTests {
    private static final int KILLS = Integer.getInteger("rankcache.test.kills", 20);
    private static final int PAUSES = 2 * KILLS;
    private static final int NODES = 3;

    private static final TestDatabase KIND =
            TestDatabase.valueOf(System.getProperty("rankcache.test.crash-database", "POSTGRESQL"));

    private static final String COMMIT = KIND == TestDatabase.MYSQL ? "commit" : "COMMIT";

    private static final boolean CLUSTER = RedisStack.configured().topology() == RedisStack.Topology.CLUSTER;

    private final Random random = new Random(20240301);
    private final Site site = new Site(CLUSTER ? TestRedis.start(RedisStack.configured()) : TestRedis.start(), KIND);
    private final FaultyProxy proxy = FaultyProxy.to(KIND.port());
    private final List<Child> started = new CopyOnWriteArrayList<>();

    private record Child(ChildJvm jvm, int firstRow) {
        int flushedRounds() {
            return (int) jvm.lines().stream()
                    .filter(line -> line.startsWith(CountingNode.FLUSHED))
                    .count();
        }

        void awaitRounds(int more) {
            int target = flushedRounds() + more;
            eventually().until(() -> flushedRounds() >= target);
        }

        IntStream rows() {
            return IntStream.range(firstRow, firstRow + CountingNode.ROWS);
        }

        long viewsAfter(int rounds, int row) {
            return IntStream.range(0, rounds)
                    .flatMap(round -> CountingNode.rowsOfRound(firstRow, round))
                    .filter(viewed -> viewed == row)
                    .count();
        }
    }

    @AfterEach
    void close() {
        started.forEach(child -> child.jvm().close());
        site.close();
        proxy.close();
    }

    @Test
    void killsPausesAndCutCommitsLoseNoFlushedViewAndAddNoneTwice() {
        site.posts((KILLS + NODES) * CountingNode.ROWS);
        Running observer = site.start(site.inTable().dailyTable("post_daily"));
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> readings = CompletableFuture.supplyAsync(() -> watchCounts(observer, done));
        CompletableFuture<Void> locking =
                CompletableFuture.runAsync(() -> lockRows(done), task -> new Thread(task).start());
        try {
            injectFaults();
        } finally {
            done.set(true);
        }
        locking.join();
        assertThat(readings.join()).isGreaterThan(KILLS);
        started.forEach(child -> child.jvm().kill());
        assertThat(site.number("select sum(seq) from rankcache_sync")).isGreaterThan(10L * KILLS);
        assertThat(proxy.faults()).isGreaterThan(KILLS / 2);

        observer.views().sync();
        assertThat(
                        site.number(
                                "select count(*) from post where view_count <> (select coalesce(sum(views), 0) from post_daily d where d.id = post.id)"))
                .isZero();

        for (Child child : started) {
            child.jvm().awaitExit();
            int flushed = child.flushedRounds();
            // Only the rows of the round that the kill interrupted have any leeway.
            child.rows()
                    .forEach(row -> assertThat(site.stored(row))
                            .as("row %d", row)
                            .isBetween(child.viewsAfter(flushed, row), child.viewsAfter(flushed + 1, row)));
        }
    }

    private void injectFaults() {
        List<Child> nodes = new ArrayList<>(List.of(startChild(), startChild(), startChild()));
        List<Boolean> kills = new ArrayList<>(Collections.nCopies(KILLS, true));
        kills.addAll(Collections.nCopies(PAUSES, false));
        Collections.shuffle(kills, random);
        for (boolean kill : kills) {
            if (random.nextBoolean()) {
                proxy.cutBefore(COMMIT);
            } else {
                proxy.dropReplyTo(COMMIT);
            }
            nodes.get(0).awaitRounds(1);
            Collections.shuffle(nodes, random);
            nodes.sort(Comparator.comparing(child -> child.flushedRounds() == 0));
            Child victim = nodes.get(0);
            victim.awaitRounds(1 + random.nextInt(5));
            if (kill) {
                victim.jvm().kill();
                nodes.set(0, startChild());
                Collections.rotate(nodes, -1);
            } else {
                nodes.get(1).awaitRounds(1);
                victim.jvm().pause();
                nodes.get(1).awaitRounds(1 + random.nextInt(30));
                victim.jvm().resume();
            }
        }
    }

    /** Keeps some busy rows locked at all times, as the host's transactions would, and others each time. */
    private void lockRows(AtomicBoolean done) {
        for (int turn = 0; !done.get(); turn++) {
            String query = "select id from post where mod(id, 5) = " + turn % 5 + " for update skip locked";
            site.database.transactions().executeWithoutResult(status -> {
                site.sql(query);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            });
        }
    }

    private Child startChild() {
        int firstRow = 1 + started.size() * CountingNode.ROWS;
        try (Database proxied = site.database.through(proxy)) {
            ChildJvm jvm = ChildJvm.start(
                    List.of("-Xmx96m"),
                    CountingNode.class,
                    Integer.toString(site.redis.port()),
                    proxied.url(),
                    proxied.user(),
                    site.settings.namespace(),
                    Integer.toString(firstRow),
                    Boolean.toString(CLUSTER));
            Child child = new Child(jvm, firstRow);
            started.add(child);
            return child;
        }
    }

    /** Reads the busy rows' counts, never from the cache, and returns how often. */
    private int watchCounts(Running observer, AtomicBoolean done) {
        Map<Integer, Long> seen = new HashMap<>();
        AtomicInteger readings = new AtomicInteger();
        eventually().atMost(Duration.ofMinutes(20)).until(() -> {
            site.expireTotals();
            List<Integer> rows = started.stream()
                    .skip(Math.max(0, started.size() - NODES))
                    .flatMap(child -> child.rows().boxed())
                    .toList();
            observer.views().counts(rows).forEach((row, count) -> {
                assertThat(count).as("count of row %d", row).isGreaterThanOrEqualTo(seen.getOrDefault(row, 0L));
                seen.put(row, count);
            });
            readings.incrementAndGet();
            return done.get();
        });
        return readings.get();
    }
}
