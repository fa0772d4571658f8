package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.lines;
import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.ViewHistory;
import io.github.rankcache.testing.LogCapture;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Boards that views feed, against a history that is a plain list. */
class ViewHistoryTests extends BoardTestBase {
    private final History posts = new History("post");
    private final List<RankEvent> comments = new CopyOnWriteArrayList<>();

    private record View(String scope, String id, LocalDate day, long count) {}

    private final class History implements ViewHistory {
        final String counter;
        final List<View> unsynced = new CopyOnWriteArrayList<>();
        final List<View> daily = new CopyOnWriteArrayList<>();
        final List<View> beforeTheTable = new CopyOnWriteArrayList<>();
        final AtomicInteger reads = new AtomicInteger();
        final AtomicInteger scans = new AtomicInteger();
        volatile LocalDate completeSince = LocalDate.MIN;
        volatile Runnable duringRead = () -> {};

        History(String counter) {
            this.counter = counter;
        }

        void view(TestBoard node, String scope, int id, long count, int daysAgo) {
            Instant at = daysAgo(daysAgo);
            unsynced.add(new View(scope, "" + id, LocalDate.ofInstant(at, settings.zone()), count));
            assertThat(node.boards.offer("hot", counter, scope, "" + id, (double) count, at, 0))
                    .isTrue();
            node.ranks.flush();
        }

        @Override
        public LocalDate completeSince(StopToken stop) {
            scans.incrementAndGet();
            return completeSince;
        }

        @Override
        public void sync() {
            daily.addAll(unsynced);
            unsynced.clear();
        }

        @Override
        public void read(LocalDate since, boolean totals, Reader reader) {
            reads.incrementAndGet();
            reader.starting();
            List<View> snapshot = List.copyOf(daily);
            duringRead.run();
            snapshot.stream()
                    .filter(view -> !view.day().isBefore(since))
                    .forEach(view -> reader.day(view.scope(), view.id(), view.day(), view.count()));
            if (totals) {
                Stream.concat(beforeTheTable.stream(), snapshot.stream())
                        .forEach(view -> reader.total(view.scope(), view.id(), view.count()));
            }
        }
    }

    private BoardBuilder fed(String windows) {
        return windows(windows).fedBy("post", 1, posts);
    }

    private LocalDate today() {
        return LocalDate.ofInstant(clock.instant(), settings.zone());
    }

    private void awaitTop(TestBoard node, String window, String... expected) {
        eventually().untilAsserted(() -> assertThat(node.top(window)).containsExactly(expected));
    }

    @Test
    void afterAWipeAllHasTheWholeColumnAndTheWeekItsDays() {
        posts.beforeTheTable.add(new View(null, "1", null, 1000));
        posts.completeSince = today().plusDays(1);
        TestBoard node = start(fed("7d, all"));
        assertThat(node.top("all")).containsExactly("1:1=1000");
        posts.view(node, null, 1, 5, 0);

        wipe(node);

        assertThat(node.top("all")).containsExactly("1:1=1005");
        assertThat(node.top("7d")).containsExactly("1:1=5");
    }

    @Test
    void commentsAndViewsAreBothRestored() {
        TestBoard node = start(fed("7d").source((since, until) -> comments.stream()));
        for (int post : new int[] {2, 2, 2, 3}) {
            comments.add(RankEvent.of(post, 10, daysAgo(1)));
            node.board.add(post, 10, daysAgo(1));
        }
        posts.view(node, null, 1, 100, 0);
        posts.view(node, null, 2, 5, 2);
        assertThat(node.top("7d")).containsExactly("1:1=100", "2:2=35", "3:3=10");

        wipe(node);

        assertThat(node.top("7d")).containsExactly("1:1=100", "2:2=35", "3:3=10");
    }

    @Test
    void viewsCountOnceWhicheverSourceIsBeingRead() {
        History videos = new History("video");
        AtomicReference<Runnable> duringQuery = new AtomicReference<>(() -> {});
        TestBoard node = start(fed("7d, all").fedBy("video", 1, videos).source((since, until) -> {
            duringQuery.get().run();
            return Stream.of();
        }));
        Runnable viewBoth = () -> {
            posts.view(node, null, 1, 1, 0);
            videos.view(node, null, 2, 10, 0);
        };
        viewBoth.run();
        duringQuery.set(viewBoth);
        posts.duringRead = viewBoth;
        videos.duringRead = viewBoth;

        node.ranks.rebuild("hot");
        viewBoth.run();

        assertThat(node.top("7d")).containsExactly("1:2=50", "2:1=5");
        assertThat(node.top("all")).containsExactly("1:2=50", "2:1=5");
    }

    /** Starts a board that Redis has already, with a schedule and a daily table that covers its week from the 17th. */
    private TestBoard startWithANewTable() {
        try (TestBoard before = start(windows("3d, 7d, all").fedBy("post", 1, null))) {
            before.boards.offer("hot", "post", null, "1", 40, daysAgo(3), 0);
        }
        posts.completeSince = today().plusDays(1);
        posts.beforeTheTable.add(new View(null, "1", null, 1000));
        return start(fed("3d, 7d, all").rebuild("1h"));
    }

    @Test
    void aBoardKeepsItsPointsUntilTheTableCoversItsLongestWindow() {
        TestBoard node = startWithANewTable();

        // The scheduled rebuild is due, and its job looks at the table.
        eventually().until(() -> posts.scans.get() > 0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.ranks.rebuild("hot"))
                .withMessageContaining("from 2026-03-17");
        eventually().until(() -> node.metric("boards.rebuild.delay") > 0);
        assertThat(node.top("7d")).containsExactly("1:1=40");
        assertThat(posts.reads).hasValue(0);

        clock.set(Instant.parse("2026-03-17T00:00:00Z"));

        awaitTop(node, "all", "1:1=1000");
    }

    @Test
    @Tag("full")
    void aRebuildThatWaitsForTheTableShowsInHealthAndOnceInTheLog() {
        LogCapture log = closing(LogCapture.start());
        TestBoard node = startWithANewTable();

        eventually()
                .untilAsserted(
                        () -> assertThat(node.metrics().behind().orElse("")).contains("cannot start", "2026-03-17"));
        assertThat(node.metric("boards.rebuild.delay")).isGreaterThanOrEqualTo(5);
        assertThat(posts.reads).hasValue(0);

        clock.set(Instant.parse("2026-03-17T00:00:00Z"));

        awaitTop(node, "all", "1:1=1000");
        eventually().until(() -> node.metrics().behind().isEmpty());
        assertThat(log.messages())
                .filteredOn(line -> line.contains("cannot start"))
                .hasSize(1);
    }

    @Test
    void onlyTheNodeThatRebuildsScansTheTable() {
        start(fed("7d")).close();
        CompletableFuture<Void> release = new CompletableFuture<>();
        posts.duringRead = release::join;
        posts.reads.set(0);
        posts.scans.set(0);

        List<TestBoard> nodes =
                Stream.generate(() -> idle(fed("7d, 30d"))).limit(3).toList();
        List<CompletableFuture<TestBoard>> starts = nodes.stream()
                .map(node -> CompletableFuture.supplyAsync(node::start, task -> new Thread(task).start()))
                .toList();
        try {
            eventually().until(() -> posts.reads.get() == 1);
            // Each try of the two nodes that wait begins by reading the layout.
            for (int tries = 0; tries < 5; tries++) {
                long since = System.nanoTime();
                eventually()
                        .until(() -> nodes.stream()
                                        .filter(node -> node.hasReadLayoutSince(since))
                                        .count()
                                >= 2);
            }
            assertThat(posts.scans).hasValue(1);
        } finally {
            release.complete(null);
            starts.forEach(CompletableFuture::join);
        }
    }

    @Test
    void aNewWindowIsFilledFromTheHistory() {
        try (TestBoard before = start(fed("7d"))) {
            posts.view(before, null, 1, 3, 20);
            posts.view(before, null, 1, 4, 1);
        }

        assertThat(start(fed("7d, 30d")).top("30d")).containsExactly("1:1=7");
    }

    @Test
    void aChangeThatTheTableDoesNotCoverYetIsServedFromTheBucketsAndRebuiltLater() {
        posts.completeSince = today().plusDays(1);
        try (TestBoard before = start(fed("2d"))) {
            before.boards.offer("hot", "post", null, "1", 3, daysAgo(1), 0);
        }
        settings = settings.toBuilder().zone(ZoneId.of("Asia/Tokyo")).build();

        TestBoard node = start(fed("2d, all"));

        assertThat(node.top("2d")).containsExactly("1:1=3");
        assertThat(node.top("all")).isEmpty();
        posts.beforeTheTable.add(new View(null, "1", null, 3));
        clock.set(Instant.parse("2026-03-12T16:00:00Z"));
        awaitTop(node, "all", "1:1=3");
        node.board.add(2, 1, Instant.parse("2026-03-11T14:59:59Z"));
        node.board.add(3, 1, Instant.parse("2026-03-11T15:00:00Z"));
        assertThat(node.top("2d")).as("days begin in Tokyo").containsExactly("1:3=1");
    }

    @Test
    void scopesRollUpAndAreFilledWhenTheColumnIsSet() {
        start(fed("7d, all")).close();
        posts.daily.add(new View("java", "1", today(), 2));
        posts.daily.add(new View(null, "2", today(), 1));

        TestBoard node = start(fed("7d, all").scopeColumn("category").rollUp(true));
        posts.view(node, "java", 1, 5, 0);
        posts.view(node, " ", 2, 5, 0);

        for (String window : List.of("7d", "all")) {
            assertThat(node.top(window)).containsExactly("1:1=7", "2:2=6");
            assertThat(lines(node.board.scope("java").window(window).top(9))).containsExactly("1:1=7");
        }
        assertThat(node.boards.offer("hot", "post", "x".repeat(513), "1", 1, clock.instant(), 0))
                .isFalse();
    }

    @Test
    void finerWindowsAndDecayTakeADaysViewsAtItsStart() {
        posts.daily.add(new View(null, "1", today(), 8));
        posts.daily.add(new View(null, "2", today().minusDays(1), 8));

        TestBoard node = start(windows("24h, 6h, decay-6h").fedBy("post", 2, posts));

        assertThat(node.top("24h")).containsExactly("1:1=16");
        assertThat(node.top("6h")).isEmpty();
        assertThat(node.board.window("decay-6h").top(9))
                .extracting(entry -> Math.round(entry.score() * 100))
                .containsExactly(400L, 25L);
    }

    @Test
    void withoutADailyTableTheStartUpLineAndTheRefusalNameIt() {
        try (LogCapture log = LogCapture.start()) {
            TestBoard node = start(fed("7d").fedBy("video", 1, null));

            assertThat(log.messages()).anyMatch(line -> line.contains("Set rankcache.views.video.daily-table to"));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.ranks.rebuild("hot"))
                    .withMessageContaining("Set rankcache.views.video.daily-table to");
            assertThat(posts.reads).hasValue(0);
        }
    }

    @Test
    void removingTheDailyTableKeepsThePoints() {
        try (TestBoard node = start(fed("7d"))) {
            posts.view(node, null, 1, 2, 0);
        }

        assertThat(start(windows("7d").fedBy("post", 1, null)).top("7d")).containsExactly("1:1=2");
    }

    @Test
    void schedulesAndRetentionFollowTheWindows() {
        for (String window : List.of("24h", "15m", "decay-1d")) {
            assertThatThrownBy(fed("7d, " + window).rebuild("1h")::build)
                    .hasMessageContaining("distorts the window " + window);
        }
        assertThatThrownBy(windows("7d").scopeColumn("category")::build).hasMessageContaining("no counter feeds");
        assertThat(Stream.of("all", "day", "7d, all", "last-month", "24h", "15m", "decay-6h")
                        .map(windows -> fed(windows).build().daysOfHistory()))
                .containsExactly(0L, 1L, 7L, 62L, 2L, 2L, 12L);
    }
}
