package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.testing.Database;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;

/** A check of a cache in which nothing has changed, beside reading every column of its query. */
final class CacheCheck {
    private static final int ROWS = Pace.size(1_000_000);
    private static final String QUERY = "select id, title, comments, view_count from post";

    private CacheCheck() {}

    static void measure(Bench bench) {
        Database database = bench.postgres();
        Blog.fill(database.jdbc(), ROWS, 1);
        PreloadRegistry caches = bench.start("rankcache.caches.post.query=" + QUERY, "rankcache.follow-interval=1h")
                .getBean(PreloadRegistry.class);
        JdbcTemplate jdbc = new JdbcTemplate(database.dataSource());
        jdbc.setFetchSize(2000);

        double[] seconds = Pace.inTurns(
                3,
                () -> Pace.seconds(
                        () -> assertThat(caches.reload("post").loaded()).isEqualTo(ROWS)),
                () -> Pace.seconds(() -> database.transactions().executeWithoutResult(status -> {
                    try (Stream<Object[]> rows = jdbc.queryForStream(QUERY, (row, number) ->
                            new Object[] {row.getObject(1), row.getObject(2), row.getObject(3), row.getObject(4)})) {
                        assertThat(rows.filter(row -> row[1] != null).count()).isEqualTo(ROWS);
                    }
                })));

        Results.times(
                "Check " + Results.number(ROWS) + " unchanged cached rows",
                "s",
                seconds[0],
                "Streaming the query alone",
                seconds[1]);
    }
}
