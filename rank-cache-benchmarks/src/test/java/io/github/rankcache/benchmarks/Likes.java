package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.counter.Counter;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.testing.Database;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.jdbc.core.JdbcTemplate;

/** Transactions that each insert a like for one post and count it, on a PostgreSQL that flushes its commits to disk. */
final class Likes {
    private static final int THREADS = 16;

    private Likes() {}

    static void measure(Bench bench) {
        System.setProperty("rankcache.test.durable", "true");
        Database database = bench.postgres();
        database.dataSource().setMaximumPoolSize(THREADS + 4);
        JdbcTemplate jdbc = database.jdbc();
        jdbc.execute(
                "create table post (id bigint primary key, like_count bigint, updated_count bigint); insert into post values (1, 0, 0)");
        jdbc.execute("create table post_like (post_id bigint, user_id bigint, primary key (post_id, user_id))");
        jdbc.execute("create table updated_like (like post_like including all)");
        Counter likes = bench.start(
                        "rankcache.counters.likes.table=post",
                        "rankcache.counters.likes.count-column=like_count",
                        "rankcache.counters.likes.query=select post_id as id, count(*) as total from post_like group by post_id")
                .getBean(Counters.class)
                .counter("likes");
        AtomicLong added = new AtomicLong();
        AtomicLong updated = new AtomicLong();

        double[] rates = Pace.rates(
                THREADS,
                () -> database.transactions().executeWithoutResult(status -> {
                    jdbc.update("insert into post_like values (1, ?)", added.incrementAndGet());
                    likes.add(1L, 1);
                }),
                () -> database.transactions().executeWithoutResult(status -> {
                    jdbc.update("insert into updated_like values (1, ?)", updated.incrementAndGet());
                    jdbc.update("update post set updated_count = updated_count + 1 where id = 1");
                }));

        likes.sync();
        assertThat(Blog.sum(jdbc, "like_count")).isEqualTo(added.get());
        assertThat(Blog.sum(jdbc, "updated_count")).isEqualTo(updated.get());
        Results.rates(
                "A transaction that inserts a like and calls `add`",
                rates[0],
                "The same with an `UPDATE` of the count",
                rates[1]);
    }
}
