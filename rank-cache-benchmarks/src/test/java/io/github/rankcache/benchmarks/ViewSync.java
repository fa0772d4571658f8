package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import cn.hutool.core.collection.ListUtil;
import io.github.rankcache.testing.Database;
import io.github.rankcache.view.ViewCounter;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;

/** Syncing views to PostgreSQL, beside the same updates as sorted JDBC batches of 1,000 in one transaction. */
final class ViewSync {
    private static final int ROWS = Pace.size(100_000);
    private static final String UPDATE = "update post set view_count = coalesce(view_count, 0) + ? where id = ?";

    private ViewSync() {}

    static void measure(Bench bench) {
        Database database = bench.postgres();
        Blog.fill(database.jdbc(), ROWS, 1);
        ViewCounter counter = bench.start("rankcache.views.post.table=post", "rankcache.views.post.sync-interval=1h")
                .getBean(ViewCounter.class);
        List<Long> ids = LongStream.rangeClosed(1, ROWS).boxed().toList();
        DoubleSupplier ours = () -> {
            for (List<Long> some : ListUtil.partition(ids, 100_000)) {
                some.forEach(counter.views("post")::record);
                Bench.drain(counter::flush);
            }
            database.jdbc().execute("vacuum analyze");
            return Pace.seconds(counter.views("post")::sync);
        };
        DoubleSupplier peer = () -> {
            database.jdbc().execute("vacuum analyze");
            return Pace.seconds(() -> database.transactions()
                    .executeWithoutResult(status ->
                            database.jdbc().execute(UPDATE, (PreparedStatement update) -> addOneToEach(update, ids))));
        };

        Pace.inTurns(2, ours, peer);
        double[] seconds = Pace.inTurns(5, ours, peer);

        assertThat(Blog.sum(database.jdbc(), "view_count")).isEqualTo(2 * 7L * ROWS);
        Results.times(
                "Sync the views of " + Results.number(ROWS) + " rows",
                "s",
                seconds[0],
                "Sorted JDBC batches",
                seconds[1]);
    }

    private static int addOneToEach(PreparedStatement update, List<Long> ids) throws SQLException {
        for (List<Long> batch : ListUtil.partition(ids, 1000)) {
            for (long id : batch) {
                update.setLong(1, 1);
                update.setLong(2, id);
                update.addBatch();
            }
            update.executeBatch();
        }
        return ids.size();
    }
}
