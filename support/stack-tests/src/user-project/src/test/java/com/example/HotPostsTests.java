package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.RankCacheTester;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
@Transactional
class HotPostsTests {
    @Autowired
    RankCacheTester tester;

    @Autowired
    RankService ranks;

    @Autowired
    PostRepository posts;

    @Autowired
    CommentRepository comments;

    @Test
    void aCommentPutsItsPostOnTheList() {
        comments.save(new Comment(posts.save(new Post("Bread"))));

        tester.settle();

        RankEntry best = ranks.board("hot-posts").top(1).get(0);
        assertThat(best.details()).containsEntry("title", "Bread");
    }

    @Test
    void noOtherTestLeavesAnything() {
        assertThat(ranks.board("hot-posts").size()).isZero();
    }
}
