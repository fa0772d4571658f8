package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;

import io.github.rankcache.test.RankCacheTester;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.test.web.servlet.MockMvc;

@SpringBootTest
@AutoConfigureMockMvc
class BlogTests {
    @Test
    void aViewReachesThePageAndTheColumn(
            @Autowired RankCacheTester tester,
            @Autowired MockMvc mvc,
            @Autowired PostRepository posts,
            @Autowired CommentRepository comments)
            throws Exception {
        Post post = posts.save(new Post("Beans"));
        comments.save(new Comment(post));
        mvc.perform(get("/posts/" + post.id));

        tester.settle();

        mvc.perform(get("/hot?size=5"))
                .andExpect(jsonPath("$.page.totalElements").value(1))
                .andExpect(jsonPath("$.content[0].title").value("Beans"))
                .andExpect(jsonPath("$.content[0].views").value(1));
        assertThat(posts.findById(post.id).orElseThrow().viewCount).isEqualTo(1);
    }
}
