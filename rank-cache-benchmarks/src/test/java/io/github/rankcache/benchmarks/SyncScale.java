package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.jdbc.core.PreparedStatementCallback;

/** Syncing views to PostgreSQL, beside the same updates as plain JDBC batches of 1,000, sorted, in one transaction. */
final class SyncScale {
    private static final int CHANGED = 100_000;
    private static final int MARKS = 200_000;
    private static final int RUNS = 5;

    private SyncScale() {}

    static void measure(Report report) throws Exception {
        report.table(
                "Syncing 100,000 changed rows to PostgreSQL",
                "Rows in the table",
                "`sync`, s",
                "JDBC batch, s",
                "Times as fast",
                "Target");
        for (int rows : new int[] {CHANGED, 10 * CHANGED}) {
            try (Bench bench = new Bench()) {
                Database database = bench.closing(TestDatabase.POSTGRESQL.create());
                database.jdbc().execute("create table post (id bigint primary key, view_count bigint)");
                database.jdbc().execute("insert into post select generate_series(1, " + rows + "), 0");
                ViewCounter counter = bench.with("dataSource", database.dataSource())
                        .start("rankcache.views.post.table=post", "rankcache.views.post.sync-interval=1h")
                        .getBean(ViewCounter.class);
                Views views = counter.views("post");
                List<Long> ids = LongStream.rangeClosed(1, CHANGED)
                        .map(n -> n * (rows / CHANGED))
                        .boxed()
                        .toList();
                double[] ours = new double[RUNS];
                double[] plain = new double[RUNS];
                for (int run = 0; run < RUNS; run++) {
                    ids.forEach(views::record);
                    counter.flush();
                    database.jdbc().execute("vacuum analyze post");
                    ours[run] = Server.seconds(views::sync);
                    database.jdbc().execute("vacuum analyze post");
                    plain[run] = Server.seconds(() -> update(database, ids));
                }
                assertThat(database.jdbc().queryForObject("select sum(view_count) from post", Long.class))
                        .isEqualTo(2L * RUNS * CHANGED);
                Arrays.sort(ours);
                Arrays.sort(plain);
                double times = plain[RUNS / 2] / ours[RUNS / 2];
                report.row(rows, ours[RUNS / 2], plain[RUNS / 2], times, Report.verdict("0.8", times >= 0.8));
            }
        }
    }

    private static void update(Database database, List<Long> ids) {
        database.transactions()
                .executeWithoutResult(status -> database.jdbc()
                        .execute(
                                "update post set view_count = coalesce(view_count, 0) + ? where id = ?",
                                (PreparedStatementCallback<int[]>) statement -> {
                                    int added = 0;
                                    for (long id : ids) {
                                        statement.setLong(1, 1);
                                        statement.setLong(2, id);
                                        statement.addBatch();
                                        if (++added % 1000 == 0) {
                                            statement.executeBatch();
                                        }
                                    }
                                    return statement.executeBatch();
                                }));
    }

    static double bytesPerMark(Server server) throws Exception {
        try (Bench bench = new Bench()) {
            Views views = bench.start("rankcache.views.post.once-per=30m")
                    .getBean(ViewCounter.class)
                    .views("post");
            long before = server.memory();
            IntStream.range(0, MARKS).forEach(n -> views.record(1000 + n % 10, ViewWork.newVisitor()));
            views.sync();
            assertThat(views.count(1000)).isEqualTo(MARKS / 10);
            return (double) (server.memory() - before) / MARKS;
        }
    }
}
