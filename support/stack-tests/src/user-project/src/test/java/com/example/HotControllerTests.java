package com.example;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;

import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.AutoConfigureRankCache;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest(HotController.class)
@AutoConfigureRankCache
class HotControllerTests {
    @Test
    void showsViews(@Autowired MockMvc mvc, @Autowired RankService ranks) throws Exception {
        ranks.board("hot-posts").add(7, 1);
        mvc.perform(get("/posts/7"));

        mvc.perform(get("/hot")).andExpect(jsonPath("$.content[0].views").value(1));
    }
}
