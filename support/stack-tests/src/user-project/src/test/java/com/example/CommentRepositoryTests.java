package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.AutoConfigureRankCache;
import io.github.rankcache.test.RankCacheTester;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest
@AutoConfigureRankCache
class CommentRepositoryTests {
    @RepeatedTest(2)
    void commentsAreRanked(
            @Autowired RankCacheTester tester,
            @Autowired RankService ranks,
            @Autowired PostRepository posts,
            @Autowired CommentRepository comments) {
        assertThat(ranks.board("hot-posts").size()).isZero();
        Post post = posts.save(new Post("Bread"));
        comments.save(new Comment(post));
        comments.save(new Comment(post));

        tester.settle();

        assertThat(ranks.board("hot-posts").find(post.id).orElseThrow().score()).isEqualTo(2);
    }
}
