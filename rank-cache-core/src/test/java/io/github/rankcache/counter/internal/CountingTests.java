package io.github.rankcache.counter.internal;

import static io.github.rankcache.counter.internal.Site.record;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.LogCapture;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CountingTests {
    private final Site site = new Site();

    @AfterEach
    void close() {
        site.close();
    }

    @Test
    void threadsOnTwoNodesGiveAnExactTotal() throws Exception {
        site.post(1, 0L);
        List<Running> nodes = List.of(site.start(site.inTable()), site.start(site.inTable()));

        Site.inParallel(32, thread -> {
            record(nodes.get(thread % 2), 1, 5000);
            nodes.get(thread % 2).views().sync();
        });

        assertThat(site.stored(1)).isEqualTo(160_000);
        assertThat(nodes.get(0).views().count(1)).isEqualTo(160_000);
    }

    @Test
    void countIsTheStoredTotalPlusWhatWasJustRecorded() {
        site.post(1, 100L);
        site.post(2, null);
        Running node = site.start(site.inTable());
        record(node, 1, 2);
        node.views().record("1");
        node.views().record(2L);

        assertThat(node.views().counts(List.<Object>of(2, "001", 1L, 3, "abc")))
                .containsExactly(entry(2, 1L), entry("001", 103L), entry(1L, 103L), entry(3, 0L), entry("abc", 0L));
        assertThat(site.stored(1)).isEqualTo(100);
    }

    @Test
    void idsWithOneHashAndAReusedBuilderStayApart() {
        Views views = site.start(site.inTable()).views();
        List<Long> ids = List.of(1L, 1L << 32, 2L, 23L);
        ids.forEach(id -> site.post(id, 0L));
        StringBuilder text = new StringBuilder("2");

        views.record(1L);
        views.record(1L << 32);
        views.record(text);
        views.record(text.append(3));

        assertThat(views.counts(ids).values()).containsExactly(1L, 1L, 1L, 1L);
    }

    @Test
    void cachedCountNeedsNoDatabase() {
        site.post(1, 100L);
        Running node = site.start(site.inTable());
        node.views().count(1);
        node.views().record(1);
        node.views().sync();
        site.sql("alter table post rename to away");

        node.views().record(1);

        assertThat(node.views().count(1)).isEqualTo(102);
        site.sql("alter table away rename to post");
    }

    @Test
    void rowCreatedAfterItWasLookedForCountsFromItsFirstView() {
        Views views = site.start(site.inTable()).views();
        assertThat(views.count(1)).isZero();

        site.post(1, 7L);
        views.record(1);

        assertThat(views.count(1)).isEqualTo(8);
    }

    @Test
    void totalsBeyondTheRangeOfADoubleStayExact() {
        site.post(9007199254740993L, 9007199254740993L);
        Views views = site.start(site.inTable()).views();

        views.record(9007199254740993L);
        assertThat(views.count("9007199254740993")).isEqualTo(9007199254740994L);
        views.record(9007199254740993L);
        assertThat(views.count("9007199254740993")).isEqualTo(9007199254740995L);
    }

    @Test
    void manyIdsAreSyncedInPagesAndReadInOneCall() {
        site.posts(20_000);
        Running node = site.start(site.inTable());
        IntStream.rangeClosed(1, 20_000).forEach(id -> record(node, id, 1 + id % 3));

        assertThat(node.views().sync()).isEqualTo(site.number("select sum(1 + mod(id, 3)) from post"));

        assertThat(site.number("select count(*) from post where view_count <> 1 + mod(id, 3)"))
                .isZero();
        assertThat(site.number("select max(seq) from rankcache_sync")).isGreaterThan(1);
        Map<Integer, Long> counts =
                node.views().counts(IntStream.rangeClosed(1, 1200).boxed().toList());
        assertThat(counts)
                .hasSize(1200)
                .allSatisfy((id, count) -> assertThat(count).isEqualTo(1 + id % 3));
    }

    @Test
    void viewsReachTheTableUnaided() {
        site.post(1, 0L);
        Running node = site.start(site.inTable().syncInterval(Duration.ofMillis(50)));

        record(node, 1, 3);

        eventually().until(() -> site.stored(1) == 3);
    }

    @Test
    void shutdownSyncsWithoutAWarning() {
        site.post(1, 0L);
        try (LogCapture log = LogCapture.start()) {
            Running node = site.start(site.inTable());
            record(node, 1, 5);

            node.node().stop();

            assertThat(site.stored(1)).isEqualTo(5);
            assertThat(log.warnings()).isEmpty();
        }
    }

    @Test
    void withoutAStoreEveryIdStaysItself() {
        Running node = site.start(Site.counter());
        List<String> ids = List.of("{", "}", "a:b", "*", " a ", "a", "😀", "007", "7", "-");
        IntStream.range(0, ids.size()).forEach(i -> record(node, ids.get(i), i + 1));

        assertThat(node.views().sync()).isZero();
        assertThat(node.views().counts(ids).values()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L);
    }

    @Test
    void totalsKeptInRedisMoveToATableThatIsAddedLater() {
        site.post(7, 10L);
        Running before = site.start(Site.counter());
        record(before, "007", 2);
        record(before, 7, 1);
        before.node().stop();

        site.start(site.inTable());

        assertThat(site.stored(7)).isEqualTo(13);
    }

    @Test
    void viewsAndSyncsOutliveTheCallersRollback() {
        site.post(1, 0L);
        Views views = site.start(site.inTable()).views();

        site.database.transactions().executeWithoutResult(status -> {
            views.record(1);
            views.sync();
            views.record(1);
            status.setRollbackOnly();
        });

        assertThat(site.stored(1)).isEqualTo(1);
        assertThat(views.count(1)).isEqualTo(2);
    }

    @Test
    void onlyCachedTotalsAndVisitorMarksExpire() {
        site.post(1, 0L);
        Views views = site.start(site.inTable().oncePer(Duration.ofMinutes(30)).uniqueVisitors(true))
                .views();
        views.record(1, "visitor");
        views.count(1);

        assertThat(site.redis.keys(site.settings.namespace()))
                .filteredOn(key -> site.redis.template().getExpire(key) > 0)
                .map(key -> key.replaceAll(".*}:(\\w+).*", "$1"))
                .containsExactlyInAnyOrder("total", "marks", "marks");
    }

    @Test
    void misuseIsRefusedWithTheFix() {
        Running node = site.start(Site.counter());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.counters().viewService().views("page"))
                .withMessageContaining("Known: post");
        assertThatIllegalArgumentException().isThrownBy(() -> node.views().record(1.5));
        assertThatIllegalArgumentException().isThrownBy(() -> node.views().record("x".repeat(513)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.views().uniqueVisitors(1))
                .withMessageContaining("rankcache.views.post.unique-visitors");
    }
}
