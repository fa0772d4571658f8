package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.Views;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** The application on the README's first screen, with its tables in H2. */
final class Blog {
    /** Five times as often as the default, so that every measurement includes a sync. */
    static final String SYNC_INTERVAL = "rankcache.views.post.sync-interval=2s";

    static final String COMMENTS =
            "select post_id as id, created_at as event_time from comment where created_at >= :since and created_at < :until";
    static final List<String> COUNTER = List.of("rankcache.views.post.table=post", SYNC_INTERVAL);
    static final List<String> README = List.of(
            "rankcache.boards.hot-posts.windows=7d, all",
            "rankcache.boards.hot-posts.query=" + COMMENTS,
            "rankcache.boards.hot-posts.details=post",
            "rankcache.boards.hot-posts.views=post",
            "rankcache.boards.most-read.windows=7d, all",
            "rankcache.views.post.table=post",
            "rankcache.views.post.once-per=30m",
            "rankcache.views.post.daily-table=post_daily",
            "rankcache.views.post.boards.most-read=1",
            SYNC_INTERVAL,
            // The columns that the peers' rows have.
            "rankcache.caches.post.query=select id, title, author, comments, summary from post");

    private final Bench bench;
    private final Database database;

    Blog(Bench bench) {
        this.bench = bench;
        this.database = bench.closing(TestDatabase.H2.create());
        database.jdbc()
                .execute(
                        "create table post (id bigint primary key, title varchar(99), author varchar(99), comments int, summary varchar(99), view_count bigint)");
        database.jdbc().execute("create table comment (post_id bigint, created_at timestamp with time zone)");
        database.jdbc().execute("create index on comment (created_at)");
        database.jdbc()
                .batchUpdate(
                        "insert into post values (?, ?, ?, ?, ?, 0)",
                        Post.first(Work.IDS)
                                .map(post -> new Object[] {
                                    post.id(), post.title(), post.author(), post.comments(), post.summary()
                                })
                                .toList());
        bench.with("dataSource", database.dataSource());
    }

    /** Gives every post a comment, and the last ten ever more, so that the last is the first in a ranking. */
    Blog withComments() {
        database.jdbc().execute("insert into comment select id, now() - interval '1' hour from post");
        for (int post = Work.IDS - 10; post < Work.IDS; post++) {
            database.jdbc()
                    .update("insert into comment select id, now() - interval '1' hour from post where id >= ?", post);
        }
        return this;
    }

    ConfigurableApplicationContext start(List<String> properties, String... more) {
        return bench.start(Stream.concat(properties.stream(), Stream.of(more)).toArray(String[]::new));
    }

    /**
     * Returns the views that the table has gained over the earlier ones, after one more sync. Fails if no sync ran by
     * itself.
     */
    long viewsAfterSync(Views views, long earlier) {
        eventually().until(() -> viewsInTable() > earlier);
        views.sync();
        return viewsInTable() - earlier;
    }

    private long viewsInTable() {
        return database.jdbc().queryForObject("select sum(view_count) from post", Long.class);
    }
}
