package io.github.rankcache.autoconfigure;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.internal.Caches;
import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.internal.Boards;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Five posts, best first. The leader is a draft, which the details cache leaves out. */
class IdsWithoutRowTests {
    private static final String[] QUICK_CHECKS = {"rankcache.follow-interval=40ms", "rankcache.follow-budget=100%"};
    private static final String[] KEY_BY_KEY = {
        "rankcache.caches.post.preload=none", "rankcache.caches.post.reload=none", "rankcache.caches.post.absent-ttl=1h"
    };

    private final Database database = TestDatabase.H2.create();
    private final ApplicationContextRunner withoutDetails = Hosts.withSql(TestRedis.shared(), database)
            .withPropertyValues("rankcache.boards.hot.windows=7d, all", "rankcache.follow-interval=1h");
    private final ApplicationContextRunner host = withoutDetails.withPropertyValues(
            "rankcache.boards.hot.details=post",
            "rankcache.caches.post.query=select id, title from post where not draft");

    @BeforeEach
    void createPosts() {
        sql("create table post (id bigint primary key, title varchar(99), draft boolean)");
        sql("insert into post select x, 'Post ' || x, x = 1 from system_range(1, 5)");
    }

    @AfterEach
    void dropDatabase() {
        database.close();
    }

    private void sql(String statement) {
        database.jdbc().execute(statement);
    }

    private static Board board(ApplicationContext context) {
        return context.getBean(RankService.class).board("hot");
    }

    private static Board filled(ApplicationContext context) {
        Board board = board(context);
        IntStream.rangeClosed(1, 5).forEach(id -> board.add(id, 10 - id));
        return board;
    }

    private static List<String> lines(List<RankEntry> entries) {
        return entries.stream()
                .map(entry -> entry.rank() + ":" + entry.details().get("title"))
                .toList();
    }

    private static Monitored part(ApplicationContext context, Class<? extends Feature> feature) {
        return context.getBean(feature).monitored().get(0);
    }

    private static double meter(Monitored part, String name) {
        return part.metrics().stream()
                .filter(metric -> metric.name().equals(name))
                .mapToDouble(metric -> metric.value().getAsDouble())
                .sum();
    }

    /** Waits until a check that began after this call has ended. */
    private static void awaitCheck(ApplicationContext context) {
        Monitored board = part(context, Boards.class);
        for (int i = 0; i < 2; i++) {
            Object last = board.describe().get("checkedAt");
            eventually().until(() -> board.describe().get("checkedAt"), at -> at != null && !at.equals(last));
        }
    }

    private static void inTransaction(ApplicationContext context, String statement, Runnable then) {
        new TransactionTemplate(context.getBean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
            new JdbcTemplate(context.getBean(DataSource.class)).execute(statement);
            then.run();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDraftThatLeadsIsInNoListAndTakesNoRank(boolean top) {
        host.run(context -> {
            Board board = filled(context);

            assertThat(lines(top ? board.top(2) : board.page(0, 2))).containsExactly("1:Post 2", "2:Post 3");

            assertThat(lines(board.page(2, 9))).containsExactly("3:Post 4", "4:Post 5");
            assertThat(board.window("all").size()).isEqualTo(4);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"refresh", "evict", "refresh in a transaction", "evict in a transaction"})
    void aCallOnTheCacheBringsAnIdBackAtOnce(String call) {
        host.withPropertyValues(KEY_BY_KEY).run(context -> {
            Board board = filled(context);
            PreloadedCache<?> posts = context.getBean(PreloadRegistry.class).cache("post", Map.class);
            Runnable tell = call.startsWith("refresh") ? () -> posts.refresh(1) : () -> posts.evict(1);
            assertThat(board.find(1)).isEmpty();
            tell.run();
            assertThat(lines(board.top(1))).as("still a draft").containsExactly("1:Post 2");

            String publish = "update post set draft = false";
            if (call.endsWith("transaction")) {
                inTransaction(context, publish, tell);
            } else {
                sql(publish);
                tell.run();
            }

            assertThat(lines(board.top(2))).containsExactly("1:Post 1", "2:Post 2");
            board.hide(1);
            tell.run();
            assertThat(board.find(1)).as("hidden by a call").isEmpty();
        });
    }

    @Test
    void aTransactionsOwnDeleteHidesAnIdFromNobodyElse() {
        host.withPropertyValues(KEY_BY_KEY).run(context -> {
            Board board = filled(context);

            inTransaction(context, "delete from post where id = 2", () -> {
                assertThat(lines(board.page(0, 2))).containsExactly("1:Post 3", "2:Post 4");

                // The draft has no row for anybody.
                eventually().until(() -> board.size() < 5);
                assertThat(CompletableFuture.supplyAsync(() -> lines(board.top(2)))
                                .join())
                        .containsExactly("1:Post 2", "2:Post 3");
            });
        });
    }

    @Test
    void theCheckHidesAndShowsIdsWithNoReadAndIsNoUseOfTheCache() {
        host.withPropertyValues(QUICK_CHECKS)
                .withPropertyValues("rankcache.boards.hot.rebuild=none", "rankcache.caches.post.local=true")
                .run(context -> {
                    Board board = filled(context);
                    board.scope("java").add(77, 1);
                    eventually()
                            .until(() ->
                                    board.size() == 4 && board.scope("java").size() == 0);

                    sql("update post set draft = false");

                    Monitored part = part(context, Boards.class);
                    eventually().until(() -> board.size() == 5);
                    awaitCheck(context);
                    assertThat(meter(part, "boards.corrected")).isEqualTo(3);
                    assertThat(meter(part, "boards.check.age")).isBetween(0.0, 60.0);
                    assertThat(meter(part(context, Caches.class), "caches.gets"))
                            .isZero();
                    assertThat(meter(part(context, Caches.class), "caches.local.size"))
                            .isZero();
                });
    }

    @Test
    void aCacheThatLoadsKeyByKeyIsAskedOnlyForTheIdsThatAreLeftOut() {
        host.withPropertyValues(QUICK_CHECKS).withPropertyValues(KEY_BY_KEY).run(context -> {
            Board board = filled(context);
            assertThat(board.size()).isEqualTo(5);
            awaitCheck(context);
            assertThat(board.size()).isEqualTo(5);
            assertThat(lines(board.top(1))).containsExactly("1:Post 2");
            awaitCheck(context);

            sql("update post set draft = false");

            eventually().until(() -> board.size() == 5);
            assertThat(lines(board.top(1))).as("long before absent-ttl").containsExactly("1:Post 1");
        });
    }

    @Test
    void whileSqlIsDownNoIdIsHiddenOrShown() {
        host.withPropertyValues(QUICK_CHECKS).withPropertyValues(KEY_BY_KEY).run(context -> {
            Board board = filled(context);
            assertThat(board.find(1)).isEmpty();
            assertThat(board.find(3)).isPresent();
            Monitored part = part(context, Boards.class);

            sql("drop table post");

            eventually().until(() -> part.behind().orElse("").contains("details are not followed"));
            assertThat(lines(board.top(2))).containsExactly("2:Post 3");
            assertThat(lines(board.page(0, 2))).containsExactly("1:null", "2:Post 3");
            assertThat(board.size()).isEqualTo(4);
        });
    }

    @Test
    void aCacheThatOnlyReloadsFillHidesNothingBeforeItIsLoaded() {
        CompletableFuture<Void> loading = new CompletableFuture<>();
        PreloadHandler<Map<String, Object>> handler = () -> {
            loading.join();
            return Stream.of(Map.of("id", 2, "title", "Post 2"));
        };
        withoutDetails
                .withBean("posts", PreloadHandler.class, () -> handler)
                .withPropertyValues(QUICK_CHECKS)
                .withPropertyValues(
                        "rankcache.boards.hot.details=post",
                        "rankcache.caches.post.handler=posts",
                        "rankcache.caches.post.preload=background")
                .run(context -> {
                    Board board = filled(context);
                    assertThat(board.top(2)).isEmpty();
                    awaitCheck(context);
                    assertThat(board.size()).isEqualTo(5);

                    loading.complete(null);

                    eventually().until(() -> board.size() == 1);
                    assertThat(lines(board.top(2))).containsExactly("1:Post 2");
                });
    }

    @Test
    void aBoardThatLosesItsDetailsShowsThoseIdsAgain() {
        host.run(context -> {
            filled(context).hide(5);
            assertThat(board(context).top(9)).hasSize(3);
        });

        withoutDetails.run(context ->
                assertThat(board(context).top(9)).extracting(RankEntry::id).containsExactly("1", "2", "3", "4"));
    }
}
