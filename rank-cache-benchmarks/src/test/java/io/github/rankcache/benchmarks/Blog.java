package io.github.rankcache.benchmarks;

import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** The application on the README's first screen, with its tables in PostgreSQL. */
final class Blog {
    static final String COMMENTS =
            "select post_id as id, created_at as event_time from comment where created_at >= :since and created_at < :until";

    static final List<String> README = List.of(
            "rankcache.boards.hot-posts.windows=7d, all",
            "rankcache.boards.hot-posts.query=" + COMMENTS,
            "rankcache.boards.hot-posts.details=post",
            "rankcache.boards.hot-posts.views=post",
            "rankcache.views.post.table=post",
            "rankcache.views.post.path=/posts/{id}",
            "rankcache.views.post.once-per=30m",
            "rankcache.caches.post.query=select id, title from post");

    private Blog() {}

    /** The comments are spread evenly over the posts and over the past year, and stored in the order of their times. */
    static void fill(JdbcTemplate jdbc, int posts, int comments) {
        jdbc.execute("create table post (id bigint primary key, title varchar(99), comments int, view_count bigint)");
        jdbc.update("insert into post select n, 'Post number ' || n, 0, 0 from generate_series(1, ?) n", posts);
        jdbc.execute("create table comment (post_id bigint, created_at timestamp with time zone)");
        jdbc.update(
                "insert into comment select 1 + (hashint4(n) & 2147483647) % ?,"
                        + " now() - interval '365 days' * (1 - n / ?::float8) from generate_series(1, ?) n",
                posts, comments, comments);
        jdbc.execute("create index on comment (created_at, post_id)");
        jdbc.execute("vacuum analyze");
        jdbc.execute("checkpoint");
    }

    /** Returns when a window of so many days begins. */
    static OffsetDateTime startOf(int days) {
        return LocalDate.now(Bench.ZONE).minusDays(days - 1).atStartOfDay().atOffset(Bench.ZONE);
    }

    static long sum(JdbcTemplate jdbc, String column) {
        return jdbc.queryForObject("select sum(" + column + ") from post", Long.class);
    }
}
