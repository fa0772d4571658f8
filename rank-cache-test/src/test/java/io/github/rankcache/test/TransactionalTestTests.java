package io.github.rankcache.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.Blog.Card;
import io.github.rankcache.test.Blog.Comment;
import io.github.rankcache.test.Blog.Post;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewCounter;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.transaction.AfterTransaction;
import org.springframework.test.context.transaction.BeforeTransaction;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.annotation.Transactional;

/** Each test begins by finding nothing of the one before, and all use the same ids. */
class TransactionalTestTests {
    @SpringBootTest(classes = Blog.class)
    @Transactional
    @DirtiesContext
    abstract static class OnDatabase {
        @Autowired
        RankCacheTester tester;

        @Autowired
        RankService ranks;

        @Autowired
        Counters counters;

        @Autowired
        ViewCounter views;

        @Autowired
        PreloadRegistry caches;

        @Autowired
        LockService locks;

        @Autowired
        DelayedTasks tasks;

        @Autowired
        EntityManager entities;

        @Autowired
        JdbcTemplate jdbc;

        private LogCapture log;

        static void use(TestDatabase kind, DynamicPropertyRegistry properties) {
            kind.create().properties().forEach((name, value) -> properties.add(name, () -> value));
        }

        @BeforeTransaction
        void nothingIsLeft() {
            log = LogCapture.start();
            assertThat(ranks.names())
                    .allSatisfy(board -> assertThat(ranks.board(board).top(5)).isEmpty());
            assertThat(caches.names())
                    .allSatisfy(cache ->
                            assertThat(caches.cache(cache, Card.class).get(1)).isEmpty());
            assertThat(counters.counts(List.of(1), "post", "comments").get(1).values())
                    .containsOnly(0L);
            assertThat(jdbc.queryForList("select id from post union select id from post_daily"))
                    .isEmpty();
        }

        @AfterTransaction
        void nothingWasWarnedOf() {
            log.close();
            assertThat(log.warnings()).isEmpty();
        }

        @RepeatedTest(3)
        void settleShowsUncommittedRowsAndCalls() {
            Post bread = new Post(1, "Bread");
            List.of(bread, new Post(2, "Beans"), new Comment(1, 1), new Comment(2, 1), new Comment(3, 2))
                    .forEach(entities::persist);
            views.views("post").record(1, "ann");
            counters.counter("comments").add(1, 1);
            ranks.board("hot").add(1, 1);
            ranks.board("manual").add("x", 5);

            tester.settle();

            assertThat(ranks.board("hot").top(5))
                    .extracting(RankEntry::score, RankEntry::details)
                    .containsExactly(
                            tuple(2.0, Map.of("id", 1, "title", "Bread", "comments", 2L)),
                            tuple(1.0, Map.of("id", 2, "title", "Beans", "comments", 1L)));
            assertThat(ranks.board("read").top(5))
                    .extracting(RankEntry::id, RankEntry::score)
                    .containsExactly(tuple("1", 1.0));
            assertThat(ranks.board("manual").find("x").orElseThrow().score()).isEqualTo(5);
            assertThat(jdbc.queryForList("select view_count + 10 * comment_count from post order by id", Long.class))
                    .containsExactly(21L, 10L);
            assertThat(caches.names())
                    .allSatisfy(cache ->
                            assertThat(caches.cache(cache, Card.class).get(1)).contains(new Card(1, "Bread")));

            bread.title = "Rye";
            entities.find(Post.class, 2).hidden = true;
            jdbc.update("delete from comment where id = 1");
            jdbc.update("update post set view_count = 40 where id = 1");
            tester.settle();

            assertThat(ranks.board("hot").top(5))
                    .extracting(RankEntry::score, RankEntry::details)
                    .containsExactly(tuple(1.0, Map.of("id", 1, "title", "Rye", "comments", 1L)));
            assertThat(views.views("post").count(1)).isEqualTo(40);
            assertThat(ranks.board("manual").find("x").orElseThrow().score()).isEqualTo(5);
        }

        @RepeatedTest(2)
        void aTestThatNeverSettlesSyncsIntoItsTransactionAndLeavesNothingEither() {
            entities.persist(new Post(1, "Bread"));
            entities.flush();
            views.views("post").record(1, "ann");

            assertThat(views.views("post").sync()).isEqualTo(1);

            assertThat(jdbc.queryForObject("select view_count from post", Long.class))
                    .isEqualTo(1);
            views.views("post").record(1, "bob");
            assertThat(locks.tryLock("never closed", Duration.ZERO)).isPresent();
        }

        @Test
        void anIdThatWasHiddenForWantOfARowComesBack() {
            ranks.board("read").add(1, 3);
            TestTransaction.flagForCommit();
            TestTransaction.end();
            assertThat(ranks.board("read").top(5)).isEmpty();

            TestTransaction.start();
            entities.persist(new Post(1, "Bread"));
            views.views("post").record(1);
            tester.settle();

            assertThat(ranks.board("read").top(5)).extracting(RankEntry::id).containsExactly("1");
        }

        @Test
        void aTaskStillWaitsForARealCommit() {
            tasks.schedule("mail", "1", "", Duration.ofHours(1));

            tester.settle();

            assertThat(tasks.cancel("mail", "1")).isFalse();
        }
    }

    @Nested
    class OnH2 extends OnDatabase {}

    @Nested
    @Tag("full")
    class OnPostgresql extends OnDatabase {
        @DynamicPropertySource
        static void database(DynamicPropertyRegistry properties) {
            use(TestDatabase.POSTGRESQL, properties);
        }
    }

    @Nested
    @Tag("full")
    class OnMysql extends OnDatabase {
        @DynamicPropertySource
        static void database(DynamicPropertyRegistry properties) {
            use(TestDatabase.MYSQL, properties);
        }
    }

    @Nested
    @Tag("full")
    class OnMariadb extends OnDatabase {
        @DynamicPropertySource
        static void database(DynamicPropertyRegistry properties) {
            use(TestDatabase.MARIADB, properties);
        }
    }
}
