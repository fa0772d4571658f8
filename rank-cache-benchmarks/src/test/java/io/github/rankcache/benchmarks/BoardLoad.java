package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** Starting an application whose {@code all} board Redis lacks, beside a {@code GROUP BY} piped into ZADDs. */
final class BoardLoad {
    private static final int IDS = Pace.size(1_000_000);

    private BoardLoad() {}

    static void measure(Bench bench) {
        Database database = bench.postgres();
        Blog.fill(database.jdbc(), IDS, 1);
        database.jdbc()
                .execute("truncate comment; insert into comment select 1 + (n::bigint * 7919) % " + IDS
                        + ", now() - interval '365 days' * (1 - n / (2.0 * " + IDS + ")) from generate_series(1, 2 * "
                        + IDS + ") n");
        database.jdbc().execute("vacuum analyze");
        // The first start of a Spring application loads its classes.
        bench.start("rankcache.boards.warm.windows=all").close();

        double[] seconds = Pace.inTurns(3, () -> ours(bench), () -> {
            bench.redis.flushAll();
            double took = Pace.seconds(() -> pipe(database, bench.redis));
            assertThat(bench.redis.zcard("all")).isEqualTo(IDS);
            return took;
        });

        Results.times(
                "First load of a board of " + Results.number(IDS) + " ids",
                "s",
                seconds[0],
                "`GROUP BY` piped into pipelined ZADDs",
                seconds[1]);
    }

    private static double ours(Bench bench) {
        bench.redis.flushAll();
        double began = Pace.now();
        try (ConfigurableApplicationContext application =
                bench.start("rankcache.boards.hot.windows=all", "rankcache.boards.hot.query=" + Blog.COMMENTS)) {
            Board board = application.getBean(RankService.class).board("hot");
            assertThat(board.size()).isEqualTo(IDS);
            assertThat(board.top(1).get(0).score()).isEqualTo(2);
            return Pace.now() - began;
        }
    }

    private static void pipe(Database database, Jedis redis) {
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        jdbc.setFetchSize(2000);
        try (Pipeline pipeline = redis.pipelined()) {
            RowCallbackHandler add = row -> {
                pipeline.zadd("all", row.getDouble(2), row.getString(1));
                if (row.getRow() % 10_000 == 0) {
                    pipeline.sync();
                }
            };
            database.transactions()
                    .executeWithoutResult(
                            status -> jdbc.query("select post_id, count(*) from comment group by post_id", add));
        }
    }
}
