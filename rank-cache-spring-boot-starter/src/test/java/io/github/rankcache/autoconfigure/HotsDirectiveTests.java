package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import freemarker.template.Configuration;
import freemarker.template.Template;
import freemarker.template.TemplateException;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestRedis;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

class HotsDirectiveTests {
    private static final String IDS = "<#list results as entry>${entry.id}<#sep>,</#list>";

    private static Database database;
    private static ConfigurableApplicationContext blog;

    @BeforeAll
    static void start() {
        database = Hosts.blog();
        blog = Hosts.application()
                .lazyInitialization(true)
                .properties(database.propertyValues())
                .properties(
                        "rankcache.boards.hot-posts.windows=7d,all",
                        "rankcache.boards.hot-posts.details=post",
                        "rankcache.boards.hot-posts.views=post",
                        "rankcache.views.post.table=post",
                        "rankcache.caches.post.query=select id, title from post")
                .run();
        Board hot = blog.getBean(RankService.class).board("hot-posts");
        hot.add(3, 5);
        hot.add(2, 4);
        hot.add(1, 9, Instant.now().minus(Duration.ofDays(30)));
        hot.scope(1200).add(2, 1);
    }

    @AfterAll
    static void stop() {
        blog.close();
        database.close();
    }

    @Test
    void theBodyGetsTheEntriesWithTheirDetailsAsText() throws Exception {
        assertThat(render(blog, """
                        <#ftl output_format="HTML"><@hots board="hot-posts" size=7><#list results as e>\
                        ${e.rank}. ${e.details.title}: ${e.score}, ${e.details.views}; </#list></@hots>""")).isEqualTo("1. &lt;Three&gt;: 5, 100; 2. Two: 4, 100; ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size=1             | 3
            size="1"           | 3
            window="all"       | 1,3,2
            scope=1200         | 2
            scope=category     | 2
            scope=category + 0 | 2
            scope=missing!     | 3,2
            """)
    void sizeWindowAndScopeChooseTheEntries(String parameter, String ids) throws Exception {
        assertThat(render(blog, "<@hots board='hot-posts' " + parameter + ">" + IDS + "</@hots>"))
                .isEqualTo(ids);
    }

    @Test
    void resultsLastsOnlyAsLongAsTheBody() throws Exception {
        String nested = "<@hots board='hot-posts'><@hots board='hot-posts' size=1>" + IDS + "</@hots> " + IDS;
        assertThat(render(blog, nested + "</@hots> ${results}")).isEqualTo("3 3,2 of the model");
        assertThat(render(blog, "<@hots board='hot-posts'; top>${top?size} ${results}</@hots>"))
                .isEqualTo("2 of the model");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size=3                           | Known: hot-posts
            board="hot"                      | Known: hot-posts
            board="hot-posts" window="today" | 7d, all
            board="hot-posts" size=1.5       | "1.5" is not a whole number
            board="hot-posts" limit=3        | Known: board, size, window, scope
            """)
    void aMistakeInTheTemplateIsAnError(String parameters, String message) {
        assertThatExceptionOfType(TemplateException.class)
                .isThrownBy(() -> render(blog, "<@hots " + parameters + "/>"))
                .withMessageContaining(message);
    }

    @Test
    void thePageStillShowsWhenTheBoardCannotBeRead() {
        try (TestRedis redis = TestRedis.start()) {
            Hosts.minimal(redis)
                    .withBean(Configuration.class, () -> new Configuration(Configuration.VERSION_2_3_0))
                    .withPropertyValues("rankcache.boards.hot=", "rankcache.timeout=500ms")
                    .run(context -> {
                        Board hot = context.getBean(RankService.class).board("hot");
                        hot.add(1, 1);
                        eventually()
                                .ignoreExceptionsInstanceOf(RankCacheException.class)
                                .until(() -> hot.size() == 1);
                        redis.stop();
                        assertThat(render(context, "<@hots board='hot'>${results?size}</@hots> entries"))
                                .isEqualTo("0 entries");
                    });
        }
    }

    @Test
    void aTemplateReadsTheDetailsOfAnEntryThatAControllerPassed() throws Exception {
        Object entry = blog.getBean(RankService.class).board("hot-posts").top(1).get(0);
        StringWriter page = new StringWriter();

        new Template(
                        "page",
                        "${e.details.title} ${e.details().views} ${e.rank}",
                        new Configuration(Configuration.VERSION_2_3_33))
                .process(Map.of("e", entry), page);

        assertThat(page).hasToString("<Three> 100 1");
    }

    @Test
    void theHostsOwnHotsStays() {
        Hosts.minimal()
                .withBean(Configuration.class, () -> {
                    Configuration own = new Configuration(Configuration.VERSION_2_3_0);
                    own.setSharedVariable("hots", new freemarker.template.SimpleScalar("own"));
                    return own;
                })
                .run(context -> assertThat(render(context, "${hots}")).isEqualTo("own"));
    }

    private static String render(ApplicationContext host, String text) throws IOException, TemplateException {
        Template template = new Template("page", text, host.getBean(Configuration.class));
        template.setLogTemplateExceptions(false);
        StringWriter page = new StringWriter();
        template.process(Map.of("category", 1200L, "results", "of the model"), page);
        return page.toString();
    }
}
