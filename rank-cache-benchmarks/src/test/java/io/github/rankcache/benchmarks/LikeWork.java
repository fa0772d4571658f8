package io.github.rankcache.benchmarks;

import io.github.rankcache.counter.Counter;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestDatabase;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions that each insert a like for one post and count it, on a PostgreSQL that flushes its commits to disk. */
final class LikeWork {
    private static final String JVM = "likes";

    private LikeWork() {}

    static Stream<Work> all() {
        String ours = "A transaction that inserts a like and calls `add`";
        String peer = "The same with `update post set like_count = like_count + 1`";
        String far = ", with PostgreSQL 1 ms away";
        return Stream.of(
                        Work.waiting("like", ours, bench -> likes(bench, true, 0)),
                        Work.waiting("like-update", peer, bench -> likes(bench, false, 0)),
                        Work.waiting("like-far", ours + far, bench -> likes(bench, true, 1)),
                        Work.waiting("like-update-far", peer, bench -> likes(bench, false, 1)))
                .map(work -> work.in(JVM));
    }

    private static Work.Job likes(Bench bench, boolean counted, int delayMillis) {
        System.setProperty("rankcache.test.durable", "true");
        Database database = bench.closing(TestDatabase.POSTGRESQL.create());
        if (delayMillis > 0) {
            FaultyProxy line = bench.closing(FaultyProxy.to(TestDatabase.POSTGRESQL.port()));
            database = bench.closing(database.through(line.delay(Duration.ofMillis(delayMillis))));
        }
        database.dataSource().setMaximumPoolSize(Work.THREADS + 4);
        JdbcTemplate jdbc = database.jdbc();
        TransactionTemplate transactions = database.transactions();
        jdbc.execute("create table post (id bigint primary key, like_count bigint); insert into post values (1, 0)");
        jdbc.execute("create table post_like (post_id bigint, user_id bigint, primary key (post_id, user_id))");
        Counter likes = counted ? counter(bench.with("dataSource", database.dataSource())) : null;
        AtomicLong users = new AtomicLong();
        return Work.counting(
                id -> transactions.execute(status -> {
                    jdbc.update("insert into post_like values (1, ?)", users.incrementAndGet());
                    if (counted) {
                        likes.add(1L, 1);
                    } else {
                        jdbc.update("update post set like_count = like_count + 1 where id = 1");
                    }
                    return status;
                }),
                () -> {
                    if (counted) {
                        likes.sync();
                    }
                    return jdbc.queryForObject("select like_count from post", Long.class);
                });
    }

    private static Counter counter(Bench bench) {
        return bench.start(
                        "rankcache.counters.likes.table=post",
                        "rankcache.counters.likes.count-column=like_count",
                        "rankcache.counters.likes.sync-interval=2s",
                        "rankcache.counters.likes.query=select post_id as id, count(*) as total from post_like group by post_id")
                .getBean(Counters.class)
                .counter("likes");
    }
}
