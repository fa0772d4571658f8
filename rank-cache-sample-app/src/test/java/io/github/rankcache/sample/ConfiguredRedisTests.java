package io.github.rankcache.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class ConfiguredRedisTests {
    @Test
    void restartShowsNothingOfAnEarlierRunAndPagesOutliveRedis() {
        try (TestRedis redis = TestRedis.start()) {
            redis.template().opsForValue().set("someone:else", "kept");
            try (Blog blog = Blog.start(redis.propertyValues())) {
                blog.post("/posts/1/comments", Map.of("handle", "reader", "body", "From the first run"));
                blog.context().getBean(RankService.class).flush();
                redis.snapshot();
                assertThat(redis.keys("offcuts-")).isNotEmpty();
            }
            assertThat(redis.keys("offcuts-")).isEmpty();
            assertThat(redis.keys("someone")).containsExactly("someone:else");

            // As if the first run had been killed before it could clear up.
            redis.restartFromSnapshot();
            try (Blog blog = Blog.start(Duration.ofSeconds(5), redis.propertyValues())) {
                assertThat(blog.get("/posts/1").text()).doesNotContain("From the first run");
                assertThat(blog.get("/?tab=all")
                                .select("#hot li:contains(A loaf) .points b")
                                .text())
                        .isEqualTo("23");

                redis.stop();
                assertThat(blog.get("/posts/2").select(".comment")).hasSize(15);
                assertThat(blog.get("/").select("#latest article")).hasSize(8);
                assertThat(blog.get("/status").select("#redis").text()).isEqualTo("Away");
            }
        }
    }
}
