package io.github.rankcache.manual.recipes;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.manual.recipes.PageExamplesTests.CachesPage.Post;
import io.github.rankcache.manual.recipes.PageExamplesTests.CachesPage.Posts;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Runs the Java of the README and of each feature's page, with the settings that stand beside it. */
class PageExamplesTests {
    private final MovableClock clock = MovableClock.at("2024-03-30T12:00:00Z");
    private final Database database = Hosts.blog();

    record Comment(long postId, Instant createdAt) {}

    @AfterEach
    void close() {
        database.close();
    }

    private void save(Comment comment) {
        database.jdbc().update("insert into comment values (?, ?)", comment.postId(), comment.createdAt());
    }

    private ApplicationContextRunner with(Recipe section) {
        return section.on(database).withBean(Clock.class, () -> clock);
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", "README.zh-CN.md"})
    void firstScreenListsThePostWithItsNewTitleAndViews(String page) {
        with(Recipe.topOf(page)).run(context -> {
            RankService ranks = context.getBean(RankService.class);
            PreloadRegistry caches = context.getBean(PreloadRegistry.class);
            long postId = 2;
            Comment comment = new Comment(postId, clock.instant());
            save(comment);
            database.jdbc().update("update post set title = 'Edited' where id = 2");

            ranks.board("hot-posts").add(postId, 1, comment.createdAt());
            caches.cache("post", Map.class).refresh(postId);
            List<RankEntry> hot = ranks.board("hot-posts").top(7);

            assertThat(hot).extracting(RankEntry::id, RankEntry::score).containsExactly(tuple("2", 1.0));
            assertThat(hot.get(0).details()).containsEntry("title", "Edited").containsEntry("views", 100L);
        });
    }

    @Test
    void boardRanksTheWeekAndPagesThroughAllTime() {
        Instant lastMonth = clock.instant().minus(Duration.ofDays(30));
        IntStream.rangeClosed(101, 121).forEach(post -> {
            database.jdbc().update("insert into post values (?, 'Old', 0)", post);
            save(new Comment(post, lastMonth));
        });
        with(Recipe.topOf("docs/boards.md"))
                .withPropertyValues(
                        "rankcache.views.post.table=post", "rankcache.caches.post.query=select id, title from post")
                .run(context -> {
                    RankService ranks = context.getBean(RankService.class);
                    Comment comment = new Comment(3, clock.instant());
                    save(comment);

                    Board hot = ranks.board("hot-posts");
                    hot.add(comment.postId(), 1, comment.createdAt());

                    List<RankEntry> thisWeek = hot.top(7);
                    List<RankEntry> allTime = hot.window("all").page(20, 10);

                    assertThat(thisWeek).extracting(RankEntry::id).containsExactly("3");
                    assertThat(allTime).extracting(RankEntry::id).containsExactly("121", "3");
                });
    }

    @Test
    void chartHasEveryDayOfTheLastMonth() {
        with(Recipe.topOf("docs/views.md")).run(context -> {
            Views views = context.getBean(ViewCounter.class).views("post");
            long postId = 1;
            views.record(postId);
            views.sync();
            LocalDate today = LocalDate.now(clock);

            SortedMap<LocalDate, Long> lastMonth = views.daily(postId, today.minusDays(29), today);

            assertThat(lastMonth).hasSize(30).containsEntry(today, 1L).containsEntry(today.minusDays(29), 0L);
        });
    }

    @Test
    void renamedPostIsFoundUnderItsNewTitle() {
        with(Recipe.topOf("docs/caches.md"))
                .withConfiguration(AutoConfigurations.of(JdbcTemplateAutoConfiguration.class))
                .withBean(Posts.class)
                .withBean(CachesPage.Editor.class)
                .run(context -> {
                    Posts posts = context.getBean(Posts.class);
                    assertThat(posts.find(1)).contains(new Post(1, "One"));

                    context.getBean(CachesPage.Editor.class).rename(1, "Renamed");

                    assertThat(posts.find(1)).contains(new Post(1, "Renamed"));
                    assertThat(posts.find(9)).isEmpty();
                });
    }

    @Test
    void listHasTheNewestCommentFirstAndSetHasTheTags() {
        database.jdbc().execute("""
                alter table comment add (id bigint, author varchar(9), body varchar(9));
                insert into comment (id, post_id, created_at) values
                  (1, 1, '2024-03-01 00:00:00Z'), (2, 1, '2024-03-02 00:00:00Z');
                create table post_tag (post_id bigint, tag varchar(9));
                insert into post_tag values (1, 'java'), (1, 'redis')""");
        with(Recipe.in("docs/caches.md", "Lists and sets")).run(context -> {
            PreloadRegistry caches = context.getBean(PreloadRegistry.class);

            PreloadedCache<List<Comment>> comments = caches.list("recent-comments", Comment.class);
            PreloadedCache<Set<String>> tags = caches.set("tags", String.class);

            assertThat(comments.get(1).orElseThrow())
                    .extracting(Comment::createdAt)
                    .containsExactly(Instant.parse("2024-03-02T00:00:00Z"), Instant.parse("2024-03-01T00:00:00Z"));
            assertThat(tags.get(1)).contains(Set.of("java", "redis"));
        });
    }

    @Test
    void eachReportIsWrittenUnderAGreaterToken() {
        List<Long> tokens = new ArrayList<>();
        Reports reports = tokens::add;
        Hosts.minimal().run(context -> {
            LockService locks = context.getBean(LockService.class);
            for (int night = 0; night < 2; night++) {
                locks.tryLock("nightly-report", Duration.ofSeconds(5)).ifPresent(lease -> {
                    try (lease) {
                        reports.write(lease.token());
                    }
                });
            }
        });

        assertThat(tokens).hasSize(2).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void onlyTheUnpaidOrderIsClosed() {
        List<String> closed = new CopyOnWriteArrayList<>();
        Hosts.minimal()
                .withBean(Orders.class, () -> closed::add)
                .withBean(Shop.class)
                .withBean(Shop.CloseUnpaidOrders.class)
                .run(context -> {
                    DelayedTasks tasks = context.getBean(DelayedTasks.class);
                    String orderId = "paid";

                    tasks.schedule("unpaid-orders", orderId, "", Duration.ofMinutes(30));
                    tasks.cancel("unpaid-orders", orderId); // paid in time

                    tasks.schedule("unpaid-orders", "unpaid", "", Duration.ZERO);
                    eventually().untilAsserted(() -> assertThat(closed).containsExactly("unpaid"));
                    assertThat(tasks.cancel("unpaid-orders", orderId)).isFalse();
                });
    }

    /** Lets the page's top-level types stand as they are written. */
    interface CachesPage {
        record Post(long id, String title) {}

        class Posts {
            private final PreloadedCache<Post> cache;

            Posts(PreloadRegistry caches) {
                this.cache = caches.cache("post", Post.class);
            }

            Optional<Post> find(long id) {
                return cache.get(id);
            }
        }

        class Editor {
            private final PreloadedCache<Post> cache;
            private final JdbcTemplate jdbc;

            Editor(PreloadRegistry caches, JdbcTemplate jdbc) {
                this.cache = caches.cache("post", Post.class);
                this.jdbc = jdbc;
            }

            @Transactional
            public void rename(long id, String title) {
                jdbc.update("update post set title = ? where id = ?", title, id);
                cache.refresh(id);
            }
        }
    }

    interface Reports {
        void write(long token);
    }

    interface Orders {
        void closeIfUnpaid(String id);
    }

    record Shop(Orders orders) {
        @Component
        class CloseUnpaidOrders implements DelayedTaskHandler {
            @Override
            public String queue() {
                return "unpaid-orders";
            }

            @Override
            public void handle(DelayedTask task) {
                orders.closeIfUnpaid(task.id());
            }
        }
    }
}
