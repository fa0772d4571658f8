package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.testing.LogCapture;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PropertySpellingTests {
    private static final String YAML = """
            rankcache:
              zone: Asia/Shanghai
              flush-interval: 250ms
              boards:
                hot-posts:
                  windows: 7d, day, all
                  roll-up: true
                  score: sum
                  query: >
                    select post_id as id,
                    created_at as event_time from comment
              views:
                post:
                  path: /posts/{id}
                  sync-interval: 30s
                  boards:
                    hot-posts: 0.5
              caches:
                post:
                  handler: posts
                  exclude: "pass#, #_at"
                  local-ttl: 1m
              tasks:
                max-attempts: 3
            """;
    private static final String PROPERTIES = """
            rankcache.zone=Asia/Shanghai
            rankcache.flush-interval=250ms
            rankcache.boards.hot-posts.windows=7d,day,all
            rankcache.boards.hot-posts.roll-up=true
            rankcache.boards.hot-posts.score=sum
            rankcache.boards.hot-posts.query=select post_id as id, created_at as event_time from comment
            rankcache.views.post.path=/posts/{id}
            rankcache.views.post.sync-interval=30s
            rankcache.views.post.boards.hot-posts=0.5
            rankcache.caches.post.handler=posts
            rankcache.caches.post.exclude=pass#, #_at
            rankcache.caches.post.local-ttl=1m
            rankcache.tasks.max-attempts=3
            """;
    /** The dashed names, for variables that leave the dashes out. */
    private static final String NAMES = "rankcache: {boards.hot-posts: , views.post.boards.hot-posts: 9}";

    private static final String VARIABLES = """
            RANKCACHE_ZONE=Asia/Shanghai
            RANKCACHE_FLUSH_INTERVAL=250ms
            RANKCACHE_BOARDS_HOT_POSTS_WINDOWS=7d,day,all
            RANKCACHE_BOARDS_HOT_POSTS_ROLL_UP=true
            RANKCACHE_BOARDS_HOT_POSTS_SCORE=SUM
            RANKCACHE_BOARDS_HOT_POSTS_QUERY=select post_id as id, created_at as event_time from comment
            RANKCACHE_VIEWS_POST_PATH=/posts/{id}
            RANKCACHE_VIEWS_POST_SYNCINTERVAL=30s
            RANKCACHE_VIEWS_POST_BOARDS_HOT_POSTS=0.5
            RANKCACHE_CACHES_POST_HANDLER=posts
            RANKCACHE_CACHES_POST_EXCLUDE_0_=pass#
            RANKCACHE_CACHES_POST_EXCLUDE_1=#_at
            RANKCACHE_CACHES_POST_LOCAL_TTL=1m
            RANKCACHE_TASKS_MAXATTEMPTS=3
            """;

    @Test
    void eachValueHasItsTypeAndWhatIsNotSetIsNull() {
        RankCacheProperties bound = new Sources().yaml(YAML).bind();

        assertThat(bound.zone()).isEqualTo(ZoneId.of("Asia/Shanghai"));
        assertThat(bound.flushInterval()).isEqualTo(Duration.ofMillis(250));
        assertThat(bound.timeout()).isNull();
        String query = "select post_id as id, created_at as event_time from comment";
        assertThat(bound.boards())
                .isEqualTo(Map.of(
                        "hot-posts",
                        new BoardProperties(
                                List.of("7d", "day", "all"),
                                Score.SUM,
                                null,
                                true,
                                null,
                                query,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null)));
        assertThat(bound.views().get("post").boards()).isEqualTo(Map.of("hot-posts", 0.5));
        assertThat(bound.views().get("post").path()).isEqualTo("/posts/{id}");
        assertThat(bound.caches().get("post").exclude()).containsExactly("pass#", "#_at");
        assertThat(bound.caches().get("post")).hasAllNullFieldsOrPropertiesExcept("handler", "exclude", "localTtl");
        assertThat(bound.tasks()).isEqualTo(new TaskProperties(3, null, null, null, null, null));
    }

    static Stream<Named<Sources>> spellings() {
        return Stream.of(
                yaml("CRLF", YAML.replace("\n", "\r\n")),
                yaml("CR", YAML.replace("\n", "\r")),
                yaml("byte order mark", "\uFEFF" + YAML),
                yaml("camel case", YAML.replace("roll-up", "rollUp").replace("rankcache", "rankCache")),
                yaml("underscores", YAML.replace("local-ttl", "local_ttl").replace("rankcache", "rank-cache")),
                yaml("flow list", YAML.replace("7d, day, all", "[7d, day, all]")),
                yaml("block list", YAML.replace("7d, day, all", "\n        - 7d\n        - day, all")),
                yaml("stray spaces and comma", YAML.replace("7d, day, all", "' 7d ,day,  all, '")),
                yaml("capitals", YAML.replace("250ms", "250MS").replace("sum", "Sum")),
                yaml("zone in lower case", YAML.replace("Asia/Shanghai", "asia/shanghai")),
                yaml("other durations", YAML.replace("30s", "PT30S").replace("1m", "60 s")),
                yaml("yes and a quoted number", YAML.replace("true", "yes").replace(": 3\n", ": '3'\n")),
                yaml("blank for not set", YAML + "  timeout:\n  namespace: ''\n  data-source: ~\n  queries: {}\n"),
                yaml(
                        "placeholders",
                        "wait: 30\n" + YAML.replace("30s", "${wait}s").replace("1m", "${TTL:1m}")),
                named("properties", new Sources().properties(PROPERTIES)),
                named("properties with a mark", new Sources().properties("\uFEFF" + PROPERTIES)),
                named("properties with spaces", new Sources().properties(PROPERTIES.replace("\n", "  \r\n"))),
                yaml("empty groups", YAML + "  queries:\n---\nrankcache:\n  boards:\n  tasks: {}\n---\nrankcache:\n"),
                named("brackets", new Sources().properties(PROPERTIES.replace(".hot-posts", "[hot-posts]"))),
                named("variables", new Sources().variables(VARIABLES)),
                named("variables with dots", new Sources().variables(PROPERTIES)),
                named(
                        "variables without dashes",
                        new Sources().yaml(NAMES).variables(VARIABLES.replace("HOT_P", "HOTP"))));
    }

    private static Named<Sources> yaml(String name, String text) {
        return named(name, new Sources().yaml(text));
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void everySpellingGivesTheSameSettings(Sources sources) {
        assertThat(sources.bind()).isEqualTo(new Sources().yaml(YAML).bind());
    }

    @Test
    void aVariableOverridesOnePropertyOfTheFilesEntry() {
        Map<String, BoardProperties> boards = new Sources()
                .yaml(YAML.replace("7d, day, all", "[7d, day, all]"))
                .variables("RANKCACHE_BOARDS_HOTPOSTS_WINDOWS=24h")
                .bind()
                .boards();

        assertThat(boards).containsOnlyKeys("hot-posts");
        assertThat(boards.get("hot-posts").windows()).containsExactly("24h");
        assertThat(boards.get("hot-posts").rollUp()).isTrue();
    }

    @Test
    void aVariableForALaterElementOfAFilesListIsRefused() {
        Sources sources = new Sources().yaml(YAML).variables("RANKCACHE_BOARDS_HOTPOSTS_WINDOWS_1=all");

        assertThatThrownBy(sources::bind).hasMessageContaining("windows[1]").hasMessageContaining("after a gap");
    }

    @Test
    void aNumberInAVariableMayBePartOfAName() {
        RankCacheProperties bound = new Sources().variables("""
                        RANKCACHE_BOARDS_TOP_10_WINDOWS_0=all
                        RANKCACHE_VIEWS_BLOG_POST_BOARDS_TOP_10=2
                        """).bind();

        assertThat(bound.boards().get("top-10").windows()).containsExactly("all");
        assertThat(bound.views().get("blog-post").boards()).containsOnlyKeys("top-10");
    }

    @Test
    void variablesAloneDefineAnEntryWhoseNameIsOneWord() {
        RankCacheProperties bound =
                new Sources().variables(VARIABLES.replace("HOT_P", "HOTP")).bind();

        assertThat(bound.boards()).containsOnlyKeys("hotposts");
        assertThat(bound.boards().get("hotposts").rollUp()).isTrue();
        assertThat(bound.caches()).isEqualTo(new Sources().yaml(YAML).bind().caches());
    }

    @Test
    void aProfileOverridesTheBaseFileAndABlankRestoresTheDefault() {
        ViewProperties post = new Sources()
                .yaml(YAML)
                .properties("rankcache.views.post.syncInterval=5s\nrankcache.views.post.path=")
                .bind()
                .views()
                .get("post");

        assertThat(post.syncInterval()).isEqualTo(Duration.ofSeconds(5));
        assertThat(post.path()).isNull();
        assertThat(post.boards()).containsKey("hot-posts");
    }

    @Test
    void anAmbiguousVariableGoesToTheEntryThatTheFileHas() {
        Map<String, CacheProperties> caches = new Sources()
                .yaml("rankcache.caches.post-local.handler: posts")
                .variables("RANKCACHE_CACHES_POST_LOCAL_TTL=2h")
                .bind()
                .caches();

        assertThat(caches).containsOnlyKeys("post-local");
        assertThat(caches.get("post-local").ttl()).isEqualTo("2h");
    }

    @Test
    void aSourceThatCannotListItsKeysTakesItsPlaceAmongTheOthers() {
        RankCacheProperties bound = new Sources()
                .yaml(YAML)
                .unlisted("""
                        rankcache.namespace=from-vault
                        rankcache.zone=UTC
                        rankcache.flush-interval=1s
                        rankcache.boards.hot-posts.windows[0]=24h
                        rankcache.boards.hot-posts.windows[1]=week
                        rankcache.tasks.backoff=3s
                        """)
                .properties("rankcache.flushInterval=5s")
                .bind();

        assertThat(bound.namespace()).isEqualTo("from-vault");
        assertThat(bound.zone()).isEqualTo(ZoneId.of("UTC"));
        assertThat(bound.flushInterval()).isEqualTo(Duration.ofSeconds(5));
        assertThat(bound.boards().get("hot-posts").windows()).containsExactly("24h", "week");
        assertThat(bound.tasks().backoff()).isEqualTo(Duration.ofSeconds(3));
        assertThat(bound.tasks().maxAttempts()).isEqualTo(3);
    }

    @Test
    void entriesKeepTheOrderOfTheFileWhateverOverridesThem() {
        assertThat(new Sources()
                        .yaml("rankcache.boards: {zebra: {windows: [7d]}, apple: {score: }, mango: {score: sum}}")
                        .variables("RANKCACHE_BOARDS_NEW_SCORE=sum\nRANKCACHE_BOARDS_MANGO_SCORE=lowest")
                        .bind()
                        .boards()
                        .keySet())
                .containsExactly("zebra", "apple", "mango", "new");
    }

    @Test
    void anEntryNeedsNoProperties() {
        assertThat(new Sources()
                        .yaml("rankcache:\n  boards:\n    likes:\n    query: ''\n")
                        .bind()
                        .boards())
                .containsOnlyKeys("likes", "query");
    }

    @Test
    void aSeparatorMayBeEmptyAndQueryIdsMayBeAnything() {
        RankCacheProperties bound = new Sources()
                .yaml("""
                        rankcache:
                          caches.dict.separator: ""
                          queries:
                            com.shop.DictMapper.selectAll: select 1
                            字典: select 2
                            用户: select 3
                            selectUsers: select 4
                        """)
                .variables("RANKCACHE_QUERIES_SELECTUSERS=select 5")
                .bind();

        assertThat(bound.caches().get("dict").separator()).isEmpty();
        assertThat(bound.queries())
                .isEqualTo(Map.of(
                        "com.shop.DictMapper.selectAll", "select 1",
                        "字典", "select 2",
                        "用户", "select 3",
                        "selectUsers", "select 5"));
    }

    @Test
    void aMisspeltVariableIsReportedAndAForeignOneIsNot() {
        try (LogCapture log = LogCapture.start()) {
            RankCacheProperties bound = new Sources().variables("""
                            RANKCACHE_PORT=tcp://rankcache:80
                            RANKCACHE_TIMOUT=1s
                            RANKCACHE_BOARDS_HOTPOSTS_WINDOW=7d
                            RANKCACHE_BOARDS_COLD=7d
                            RANKCACHE_FLUSH_INTERVAL=1s
                            """).bind();

            assertThat(bound.boards()).isEmpty();
            assertThat(log.warnings())
                    .satisfiesExactlyInAnyOrder(
                            group -> assertThat(group).contains("RANKCACHE_BOARDS_COLD"),
                            first -> assertThat(first).contains("RANKCACHE_TIMOUT"),
                            second -> assertThat(second).contains("RANKCACHE_BOARDS_HOTPOSTS_WINDOW"));
        }
    }
}
