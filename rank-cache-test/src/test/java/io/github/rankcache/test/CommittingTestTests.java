package io.github.rankcache.test;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.Blog.Card;
import io.github.rankcache.view.ViewCounter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(classes = {Blog.class, CommittingTestTests.Mail.class})
@DirtiesContext
class CommittingTestTests {
    @Autowired
    RankCacheTester tester;

    @Autowired
    RankService ranks;

    @Autowired
    ViewCounter views;

    @Autowired
    PreloadRegistry caches;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    StringRedisTemplate redis;

    static class Mail implements DelayedTaskHandler {
        final AtomicInteger sent = new AtomicInteger();

        @Override
        public String queue() {
            return "mail";
        }

        @Override
        public void handle(DelayedTask task) {
            sent.incrementAndGet();
        }
    }

    @BeforeEach
    void onePost() {
        jdbc.execute("delete from comment; delete from post; delete from post_daily");
        tester.reset();
        jdbc.execute(
                "insert into post (id, title, hidden, view_count, comment_count) values (1, 'Bread', false, 0, 0)");
        jdbc.execute("insert into comment (id, post_id) values (1, 1)");
    }

    @Test
    void tasksRunButNothingFollowsOrSyncsUntilTheTestSettles(@Autowired DelayedTasks tasks, @Autowired Mail mail) {
        views.views("post").record(1);

        // Fifty intervals of following and of the sync.
        tasks.schedule("mail", "1", "", Duration.ofSeconds(1));
        eventually().until(() -> mail.sent.get() == 1);

        assertThat(redis.hasKey("post:1")).isFalse();
        assertThat(ranks.board("hot").size()).isZero();
        assertThat(jdbc.queryForObject("select view_count + comment_count from post", Long.class))
                .isZero();
        tester.settle();
        assertThat(redis.hasKey("post:1")).isTrue();
        assertThat(ranks.board("hot").size()).isEqualTo(1);
        assertThat(jdbc.queryForObject("select view_count + comment_count from post", Long.class))
                .isEqualTo(2);
    }

    @Test
    void resetEmptiesRedisAndTheBuffersButNotSqlOrOtherKeys() {
        tester.settle();
        assertThat(ranks.board("hot").top(1)).hasSize(1);
        assertThat(caches.cache("post", Card.class).get(1)).isPresent();
        redis.opsForValue().set("blog:rank:{hot}:other", "kept");
        ranks.board("manual").add(1, 1);
        views.views("post").record(1);

        tester.reset();

        assertThat(redis.keys("post:*")).isEmpty();
        assertThat(redis.opsForValue().get("blog:rank:{hot}:other")).isEqualTo("kept");
        assertThat(ranks.board("hot").top(1)).isEmpty();
        tester.settle();
        assertThat(ranks.board("hot").top(1)).extracting(RankEntry::id).containsExactly("1");
        assertThat(ranks.board("manual").size()).isZero();
        assertThat(views.views("post").count(1)).isZero();
    }

    @Test
    void settleMendsARedisThatTheTestHasFlushed() {
        redis.delete(redis.keys("*"));

        tester.settle();

        assertThat(ranks.board("hot").top(1).get(0).details(Card.class)).isEqualTo(new Card(1, "Bread"));
    }
}
