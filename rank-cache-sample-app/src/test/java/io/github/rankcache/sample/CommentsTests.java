package io.github.rankcache.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.RankCacheTester;
import java.util.UUID;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.transaction.annotation.Transactional;

/** A test as an application would write it. It runs twice, and finds the seed data both times. */
@SpringBootTest
@Transactional
@DirtiesContext
class CommentsTests {
    @Autowired
    RankCacheTester tester;

    @Autowired
    RankService ranks;

    @Autowired
    PreloadRegistry caches;

    @Autowired
    Comments comments;

    @RepeatedTest(2)
    void aCommentIsAPointAndComesFirstOnItsPost() {
        Post loaf = caches.cache("post", Post.class).get(1).orElseThrow();
        assertThat(points(loaf)).isEqualTo(23);

        comments.add(loaf, UUID.randomUUID(), "reader", "It rose well.");
        tester.settle();

        assertThat(points(loaf)).isEqualTo(24);
        assertThat(caches.list("recent-comments", Comment.class)
                        .get(1)
                        .orElseThrow()
                        .get(0)
                        .body())
                .isEqualTo("It rose well.");
    }

    private double points(Post post) {
        return ranks.board("hot-posts")
                .window("all")
                .find(post.id())
                .orElseThrow()
                .score();
    }
}
