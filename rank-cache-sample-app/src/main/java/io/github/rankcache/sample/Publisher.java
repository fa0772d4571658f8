package io.github.rankcache.sample;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Publishes new posts, at once or by a delayed task. */
@Service
class Publisher implements DelayedTaskHandler {
    private final JdbcClient jdbc;
    private final Tags tags;
    private final DelayedTasks tasks;
    private final PreloadedCache<Post> posts;
    private final PreloadedCache<Author> authors;

    Publisher(JdbcClient jdbc, Tags tags, DelayedTasks tasks, PreloadRegistry caches) {
        this.jdbc = jdbc;
        this.tags = tags;
        this.tasks = tasks;
        this.posts = caches.cache("post", Post.class);
        this.authors = caches.cache("author", Author.class);
    }

    @Transactional
    long create(Draft draft, Category category, Duration delay) {
        long id = jdbc.sql("""
                        select id from final table (
                          insert into post (title, summary, body, category, author, published_at)
                          values (?, ?, ?, ?, 'guest', ?))""")
                .params(
                        draft.title(),
                        draft.summary(),
                        draft.body(),
                        category.slug(),
                        Instant.now().plus(delay))
                .query(Long.class)
                .single();
        tags.replace(id, draft.tagList());
        if (delay.isZero()) {
            publish(id);
        } else {
            tasks.schedule(queue(), Long.toString(id), "", delay);
        }
        return id;
    }

    List<Post> scheduled() {
        return jdbc.sql("select * from post where not published order by published_at")
                .query(Post.class)
                .list();
    }

    @Transactional
    void discard(long id) {
        if (jdbc.sql("delete from post where id = ? and not published")
                        .param(id)
                        .update()
                == 1) {
            tasks.cancel(queue(), Long.toString(id));
        }
    }

    @Override
    public String queue() {
        return "publish-post";
    }

    @Override
    @Transactional
    public void handle(DelayedTask task) {
        publish(Long.parseLong(task.id()));
    }

    /** A task may run twice, and this does no harm when it does. */
    private void publish(long id) {
        jdbc.sql("update post set published = true where id = ?").param(id).update();
        posts.refresh(id);
        authors.refresh("guest");
    }
}
