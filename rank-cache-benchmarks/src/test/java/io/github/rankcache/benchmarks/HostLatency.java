package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.DoubleStream;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * How long the application's own transactions take, on rows that are counted and followed at the default intervals.
 * They share one pool of ten connections with the library.
 */
final class HostLatency {
    private static final int POSTS = Pace.size(10_000);
    private static final int THREADS = 8;
    private static final int TRANSACTIONS_A_SECOND = 1000;
    private static final int VIEWS_PER_TRANSACTION = 5;

    private final Database database;
    private final LongAdder recorded = new LongAdder();
    private final LongAdder committed = new LongAdder();

    private HostLatency(Database database) {
        this.database = database;
    }

    static void measure(Bench bench) {
        Database database = bench.postgres();
        database.dataSource().setMinimumIdle(10);
        Blog.fill(database.jdbc(), POSTS, 20 * POSTS);
        HostLatency host = new HostLatency(database);

        // At the default intervals the library's jobs run so rarely that the JIT compiler would be at work in every
        // round.
        try (ConfigurableApplicationContext application = bench.start(
                Blog.README,
                "rankcache.follow-interval=1s",
                "rankcache.follow-budget=50%",
                "rankcache.views.post.sync-interval=1s")) {
            Pace.warmUp(20, () -> host.round(2, host.recorder(application)));
        }
        List<Double> off = new ArrayList<>();
        double[] p99 = Pace.inTurns(
                3,
                () -> {
                    try (ConfigurableApplicationContext application = bench.start(Blog.README)) {
                        LongConsumer recorder = host.recorder(application);
                        host.round(1, recorder);
                        return host.round(10, recorder);
                    }
                },
                () -> {
                    off.add(host.round(10, id -> {}));
                    return off.get(off.size() - 1);
                });

        assertThat(Blog.sum(database.jdbc(), "view_count")).isEqualTo(host.recorded.sum());
        assertThat(Blog.sum(database.jdbc(), "comments")).isEqualTo(host.committed.sum());
        String noise = Results.number(Collections.min(off)) + " to " + Results.number(Collections.max(off));
        Results.times(
                "Your own transactions beside the sync and following, p99",
                "ms",
                p99[0],
                "The library off, whose rounds give " + noise,
                p99[1]);
    }

    private LongConsumer recorder(ApplicationContext application) {
        Views views = application.getBean(ViewCounter.class).views("post");
        return id -> {
            views.record(id);
            recorded.increment();
        };
    }

    /** Returns the milliseconds within which 99% of the transactions ended. */
    private double round(int seconds, LongConsumer view) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        return Pace.percentile(
                99, Pace.inParallel(THREADS, () -> comments(end, view)).stream().flatMapToDouble(millis -> millis));
    }

    /** Times each transaction from when it was due, so that a stall also counts against those that it delays. */
    private DoubleStream comments(long end, LongConsumer view) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        DoubleStream.Builder millis = DoubleStream.builder();
        long gap = TimeUnit.SECONDS.toNanos(THREADS) / TRANSACTIONS_A_SECOND;
        for (long due = System.nanoTime() + random.nextLong(gap); due < end; due += gap) {
            while (System.nanoTime() < due) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            long id = 1L + random.nextInt(POSTS);
            database.transactions().executeWithoutResult(status -> {
                database.jdbc().update("insert into comment values (?, now())", id);
                database.jdbc().update("update post set comments = comments + 1 where id = ?", id);
            });
            millis.add((System.nanoTime() - due) / 1e6);
            committed.increment();
            random.longs(VIEWS_PER_TRANSACTION, 1, POSTS + 1).forEach(view);
        }
        return millis.build();
    }
}
