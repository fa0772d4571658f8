package io.github.rankcache.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.test.Blog.Card;
import io.github.rankcache.view.ViewCounter;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.annotation.DirtiesContext;

/** Like a slice, this context has only the auto-configuration that its annotations name. */
@SpringBootTest
@AutoConfigureRankCache
@DirtiesContext
class SliceWithoutSqlTests {
    @Configuration
    static class Handlers {
        @Bean
        PreloadHandler<Card> titles() {
            return () -> Stream.of(new Card(1, "Bread"));
        }
    }

    @Test
    void hasWhatCallsAndHandlersGive(
            @Autowired RankCacheTester tester,
            @Autowired RankService ranks,
            @Autowired Counters counters,
            @Autowired ViewCounter views,
            @Autowired PreloadRegistry caches) {
        ranks.board("hot").add(1, 3);
        counters.counter("comments").add(1, 2);
        views.views("post").record(1);

        tester.settle();

        assertThat(ranks.board("hot").top(5)).containsExactly(new RankEntry(1, "1", 3, Map.of("comments", 2L)));
        assertThat(ranks.board("read").top(5)).containsExactly(new RankEntry(1, "1", 1, Map.of("views", 1L)));
        assertThat(caches.cache("post", Card.class).get(1)).isEmpty();
        assertThat(caches.cache("titles", Card.class).get(1)).contains(new Card(1, "Bread"));
    }
}
