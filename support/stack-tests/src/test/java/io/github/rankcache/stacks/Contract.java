package io.github.rankcache.stacks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.delay.DelayedTaskHandler;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.stacks.Host.Post;
import io.github.rankcache.testing.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** What a host can rely on, on any stack. The tests share two running nodes, and each keeps to its own names or ids. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Contract {

    private static final List<String> AWKWARD =
            List.of("{", "}", "{a}", "{}b", "a:b", "*", "two words", "热门🔥", "9007199254740993");

    private final MovableClock clock = MovableClock.at("2026-03-02T12:00:00Z");
    private final Queue<DelayedTask> handled = new ConcurrentLinkedQueue<>();
    private Blog blog;
    Host one;
    private Host two;

    /** Starts the servers. */
    abstract Blog open();

    abstract void closeServers();

    @BeforeAll
    void startTwoNodes() {
        blog = open().set("timeout", "30s")
                .set("follow-interval", "500ms")
                .set("follow-budget", "100%")
                .set("boards.week.windows", "7d, all")
                .set("boards.trend.windows", "decay-6h")
                .set("boards.laps.windows", "all")
                .set("boards.laps.score", "lowest")
                .set("boards.scoped.windows", "all")
                .set("boards.scoped.roll-up", "true")
                .set("boards.misc.windows", "all")
                .set("boards.read.windows", "all")
                .set("views.page.once-per", "30m")
                .set("views.page.unique-visitors", "true")
                .set("views.page.boards.read", "2")
                .set("views.any.unique-visitors", "false")
                .set("caches.near.query", "select id, title from post")
                .set("caches.near.reload", "none")
                .set("caches.near.local", "true")
                .set("caches.near.local-ttl", "1h");
        blog.cacheTags();
        AWKWARD.forEach(name -> blog.jdbc.update("insert into tag values (2, ?)", name));
        IntStream.range(0, 30)
                .forEach(hours ->
                        blog.insertComment(1 + hours % 4, clock.instant().minusSeconds(3600L * hours + 60)));
        one = blog.start(clock, new MailHandler());
        two = blog.start(clock, new MailHandler());
    }

    @AfterAll
    void stop() {
        if (blog != null) {
            blog.close();
        }
        closeServers();
    }

    @Test
    void boardIsBuiltFromItsQueryAndShowsDetails() {
        assertThat(Host.scores(two.hot().window("all"))).isEqualTo(blog.commentsSince(Instant.EPOCH));
        assertThat(one.hot().window("all").top(1).get(0).details()).containsKeys("title", "views");

        blog.insertComment(9, clock.instant().minusSeconds(60));

        assertThat(one.bean(RankService.class).rebuild("hot"))
                .isEqualTo(blog.jdbc.queryForObject("select count(*) from comment", Long.class));
        assertThat(Host.scores(two.hot().window("all"))).isEqualTo(blog.commentsSince(Instant.EPOCH));
    }

    @Test
    void rowsThatChangeWithoutACallShowOnTheBoardAndInTheCache() {
        assertThat(two.posts().get(30)).contains(new Post(30, "Post 30"));

        blog.jdbc.update("update comment set post_id = 30 where post_id = 4");
        blog.jdbc.update("update post set title = 'Edited' where id = 30");

        eventually().untilAsserted(() -> {
            assertThat(Host.scores(two.hot().window("all")))
                    .containsKey("30")
                    .isEqualTo(blog.commentsSince(Instant.EPOCH));
            assertThat(two.posts().get(30)).contains(new Post(30, "Edited"));
        });
    }

    @Test
    void oldestDayLeavesTheWeek() {
        for (int day = 0; day < 7; day++) {
            Instant at = clock.instant().minus(Duration.ofDays(day));
            one.board("week").add(1, 10, at);
            two.board("week").add(2, 6, at);
        }
        flush();
        assertThat(Host.scores(one.board("week"))).isEqualTo(Map.of("1", 70L, "2", 42L));

        clock.advance(Duration.ofDays(1));

        eventually()
                .untilAsserted(() -> assertThat(Host.scores(two.board("week"))).isEqualTo(Map.of("1", 60L, "2", 36L)));
        assertThat(Host.scores(two.board("week").window("all"))).isEqualTo(Map.of("1", 70L, "2", 42L));
    }

    @Test
    void tiesShareARankInEveryRead() {
        Board board = one.board("misc").scope("ties");
        Map.of("a", 101.0, "b", 0.1, "c", 0.3, "d", 0.25).forEach(board::add);
        board.add("b", 0.2);

        assertThat(board.top(9)).extracting(RankEntry::rank).containsExactly(1L, 2L, 2L, 4L);
        assertThat(board.page(2, 2)).extracting(RankEntry::rank).containsExactly(2L, 4L);
        assertThat(board.around("a", 1)).extracting(RankEntry::rank).containsExactly(1L, 2L);
        assertThat(board.find("b").orElseThrow().score()).isEqualTo(0.3);
        assertThat(board.find("nobody")).isEmpty();
        assertThat(board.among(List.of("d", "nobody", "a")))
                .extracting(RankEntry::id, RankEntry::rank)
                .containsExactly(tuple("a", 1L), tuple("d", 4L));

        board.remove("a");
        assertThat(board.size()).isEqualTo(3);
        board.clear();
        assertThat(board.top(9)).isEmpty();
    }

    @Test
    void pointsDecayAndTheLowestValueCanWin() {
        one.board("trend").add("old", 8, clock.instant().minus(Duration.ofHours(12)));
        one.board("trend").add("new", 3);
        List.of(61, 58, 64).forEach(seconds -> one.board("laps").add("fast", seconds));
        one.board("laps").add("slow", 60);

        assertThat(Host.scores(one.board("trend"))).isEqualTo(Map.of("new", 3L, "old", 2L));
        assertThat(one.board("laps").top(2))
                .extracting(RankEntry::id, RankEntry::score)
                .containsExactly(tuple("fast", 58.0), tuple("slow", 60.0));
    }

    @Test
    void awkwardIdsAndScopesStayThemselves() {
        for (String text : AWKWARD) {
            one.board("scoped").scope(text).add(text, 1);
            one.views("any").record(text);
        }
        flush();

        assertThat(Host.scores(two.board("scoped"))).containsOnlyKeys(AWKWARD);
        for (String text : AWKWARD) {
            assertThat(Host.scores(two.board("scoped").scope(text))).isEqualTo(Map.of(text, 1L));
            assertThat(two.views("any").count(text)).isEqualTo(1);
            assertThat(caches(two).cache("tag", Tag.class).get(CacheKey.of(2, text)))
                    .contains(new Tag(2, text));
        }
    }

    @Test
    void viewsFromTwoNodesReachSqlOnce() {
        blog.insertPosts(101, 120);
        List<Integer> ids = IntStream.rangeClosed(101, 120).boxed().toList();

        IntStream.range(0, 20_000)
                .parallel()
                .forEach(i -> (i % 3 == 0 ? one : two).views().record(101 + i % 20));
        flush();

        assertThat(one.views().counts(ids).values()).hasSize(20).containsOnly(1000L);
        two.views().sync();
        eventually()
                .untilAsserted(() ->
                        assertThat(blog.storedViews().values()).hasSize(20).containsOnly(1000L));
        assertThat(two.views().counts(ids).values()).containsOnly(1000L);
    }

    @Test
    void visitorCountsOnceAcrossNodesAndFeedsABoard() {
        one.views("page").record("home", "first");
        two.views("page").record("home", "first");
        two.views("page").record("home", "second");
        flush();

        assertThat(one.views("page").count("home")).isEqualTo(2);
        assertThat(one.views("page").uniqueVisitors("home")).isEqualTo(2);
        eventually()
                .untilAsserted(() -> assertThat(Host.scores(one.board("read"))).isEqualTo(Map.of("home", 4L)));
    }

    @Test
    void cachesHoldPlainValuesOfEveryType() {
        caches(one).reload("post");

        assertThat(one.bean(StringRedisTemplate.class).opsForValue().get(blog.namespace + ":cache:post:3"))
                .isEqualTo("{\"id\":3,\"title\":\"Post 3\"}");
        assertThat(two.posts().getAll(List.of(1, 2, 999)))
                .isEqualTo(Map.of(1, new Post(1, "Post 1"), 2, new Post(2, "Post 2")));
        assertThat(caches(two).list("tag-list", String.class).get(1)).contains(List.of("redis", "java"));
        assertThat(caches(two).set("tag-set", String.class).get(2)).contains(Set.copyOf(AWKWARD));
    }

    @Test
    void missLoadsANewRowAndReloadRemovesADeletedOne() {
        blog.insertPosts(201, 201);
        assertThat(one.posts().get(201)).contains(new Post(201, "Post 201"));

        blog.jdbc.update("delete from post where id = 201");
        caches(two).reload("post");

        assertThat(one.posts().get(201)).isEmpty();
    }

    @Test
    void refreshReachesTheOtherNodesLocalCopy() {
        PreloadedCache<Post> elsewhere = caches(two).cache("near", Post.class);
        assertThat(elsewhere.get(7)).contains(new Post(7, "Post 7"));

        blog.jdbc.update("update post set title = 'Edited' where id = 7");
        caches(one).cache("near", Post.class).refresh(7);

        eventually().untilAsserted(() -> assertThat(elsewhere.get(7)).contains(new Post(7, "Edited")));
    }

    @Test
    void onlyCommittedTransactionsTakeEffect() {
        Board board = one.board("misc").scope("transactions");
        TransactionTemplate transactions = one.bean(TransactionTemplate.class);

        transactions.executeWithoutResult(status -> board.add("committed", 1));
        transactions.executeWithoutResult(status -> {
            board.add("rolled back", 1);
            status.setRollbackOnly();
        });

        assertThat(Host.scores(board)).containsOnlyKeys("committed");
    }

    @Test
    void lockHasOneHolderAndAGrowingToken() {
        long token;
        try (Lease lease = tryLock(one)) {
            token = lease.token();
            assertThat(two.bean(LockService.class).tryLock("{report}", Duration.ZERO))
                    .isEmpty();
        }
        try (Lease lease = tryLock(two)) {
            assertThat(lease.token()).isGreaterThan(token);
        }
    }

    @Test
    void dueTaskRunsAndACancelledOneDoesNot() {
        DelayedTasks tasks = one.bean(DelayedTasks.class);
        tasks.schedule("mail", "cancelled", "never", Duration.ofDays(30));
        tasks.schedule("mail", "{due}", "热门🔥", Duration.ZERO);

        assertThat(two.bean(DelayedTasks.class).cancel("mail", "cancelled")).isTrue();
        eventually().untilAsserted(() -> assertThat(handled).containsExactly(new DelayedTask("{due}", "热门🔥", 1)));
        assertThat(tasks.dead("mail", 9)).isEmpty();
    }

    private static Lease tryLock(Host host) {
        return host.bean(LockService.class).tryLock("{report}", Duration.ZERO).orElseThrow();
    }

    private static PreloadRegistry caches(Host host) {
        return host.bean(PreloadRegistry.class);
    }

    private void flush() {
        one.flush();
        two.flush();
    }

    record Tag(long postId, String name) {}

    private final class MailHandler implements DelayedTaskHandler {
        @Override
        public String queue() {
            return "mail";
        }

        @Override
        public void handle(DelayedTask task) {
            handled.add(task);
        }
    }
}
