package io.github.rankcache.view.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.github.rankcache.testing.RealData;
import io.github.rankcache.view.Views;
import io.github.rankcache.view.internal.Site.Points;
import io.github.rankcache.view.internal.Site.Running;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VisitorTests {
    private static final Duration HALF_HOUR = Duration.ofMinutes(30);

    private final Site site = new Site();

    @AfterEach
    void close() {
        site.close();
    }

    @Test
    void oneVisitorOnTwoNodesAtOnceCountsOnce() throws Exception {
        List<Running> nodes = List.of(
                site.start(Site.counter().oncePer(HALF_HOUR)),
                site.start(Site.counter().oncePer(HALF_HOUR)));

        Site.inParallel(50, thread -> {
            nodes.get(thread % 2).views().record(1, "visitor");
            nodes.get(thread % 2).flush();
        });

        assertThat(nodes.get(0).views().count(1)).isEqualTo(1);
    }

    @Test
    void visitorCountsAgainOnceTheWholePeriodHasPassedSinceTheCountedView() {
        site.post(7, 0L);
        Views views = site.start(site.inTable().oncePer(HALF_HOUR)).views();
        views.record(7, "visitor");
        site.clock.advance(HALF_HOUR.minusMillis(1));
        views.record("007", "visitor");
        assertThat(views.count(7)).isEqualTo(1);

        site.clock.advance(Duration.ofMillis(1));
        views.record(7, "visitor");
        assertThat(views.count(7)).isEqualTo(2);

        views.record(7);
        views.record(7, null);
        views.record(7, "");
        assertThat(views.count(7)).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void whereBatchesAreCutMakesNoDifference(long seed) {
        Random random = new Random(seed);
        Running node = site.start(Site.counter().oncePer(HALF_HOUR).board("hot", 1));
        Map<String, Instant> lastCounted = new HashMap<>();
        List<Points> expected = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            site.clock.advance(Duration.ofMinutes(random.nextInt(3)));
            String id = "post" + random.nextInt(4);
            String visitor = "v" + random.nextInt(4);
            Instant now = site.clock.instant();
            if (!lastCounted
                    .getOrDefault(id + visitor, Instant.EPOCH)
                    .plus(HALF_HOUR)
                    .isAfter(now)) {
                lastCounted.put(id + visitor, now);
                expected.add(new Points("hot", id, 1, now));
            }
            node.views().record(id, visitor);
            if (random.nextInt(60) == 0) {
                node.flush();
            }
        }

        node.flush();

        assertThat(site.points).containsExactlyInAnyOrderElementsOf(expected);
        site.pointsById()
                .forEach((id, sum) -> assertThat(node.views().count(id)).isEqualTo(sum.longValue()));
    }

    @ParameterizedTest
    @CsvSource({", 9995, 575", "PT30M, 9172, 508", "PT24H, 8063, 273"})
    void realAccessLogGivesTheKnownTotals(Duration oncePer, long all, long ofHomePage) {
        List<Map<String, String>> log = new ArrayList<>(RealData.rows("views.csv"));
        log.sort(Comparator.comparing(row -> row.get("at")));
        site.sql("create table page (id varchar(200) primary key, view_count int)");
        log.stream()
                .map(row -> row.get("path"))
                .distinct()
                .forEach(path -> site.database.jdbc().update("insert into page values (?, 0)", path));
        Views views = site.start(site.inTable().table("page").oncePer(oncePer)).views();

        for (Map<String, String> row : log) {
            site.clock.set(Instant.parse(row.get("at")));
            views.record(row.get("path"), row.get("visitor"));
        }

        assertThat(views.count("/")).isEqualTo(ofHomePage);
        assertThat(views.sync()).isEqualTo(all);
        assertThat(site.number("select sum(view_count) from page")).isEqualTo(all);
        assertThat(site.number("select count(*) from page where view_count > 0"))
                .isEqualTo(1363);
    }

    @Test
    void distinctVisitorsAreEstimatedAndOutliveASync() {
        site.post(1, 0L);
        Views views = site.start(site.inTable().uniqueVisitors(true)).views();
        IntStream.range(0, 10_000).forEach(i -> views.record(1, "visitor" + i % 5000));

        assertThat(views.sync()).isEqualTo(10_000);
        assertThat(views.uniqueVisitors(1)).isBetween(4750L, 5250L);
        assertThat(views.uniqueVisitors(2)).isZero();
    }

    @Test
    void visitorsReachRedisOnlyAsHashes() {
        Running node = site.start(Site.counter().oncePer(HALF_HOUR).uniqueVisitors(true));
        node.views().record(1, "reader@example.org");
        node.flush();

        assertThat(site.redis.keys(site.settings.namespace()))
                .noneMatch(key -> key.contains("reader"))
                .filteredOn(key -> key.matches(".*:seen:[\\w-]{16}:1"))
                .map(site.redis.template().opsForValue()::get)
                .containsExactly(Long.toString(site.clock.millis()));
    }

    @Test
    void madeUpIdsReachNoBoardAndLeaveNothingForGood() {
        site.post(1, 0L);
        Running node = site.start(
                site.inTable().oncePer(HALF_HOUR).uniqueVisitors(true).board("hot", 0.5));
        IntStream.rangeClosed(1, 300).forEach(id -> node.views().record(id, "visitor"));

        node.views().sync();

        assertThat(site.pointsById()).containsExactly(entry("1", 0.5));
        assertThat(site.redis.keys(site.settings.namespace() + ":view:"))
                .filteredOn(key -> !key.matches(".*:(state|writers)")
                        && site.redis.template().getExpire(key) < 0)
                .containsExactly(site.keys().shardOf("1").visitors("1"));
    }

    @Test
    void pointsCarryTheTimeOfTheViewAndWaitForARowThatComesLate() {
        Running node = site.start(site.inTable().board("hot", 2));
        Instant viewed = site.clock.instant();
        node.views().record(1);
        site.clock.advance(Duration.ofDays(1));
        node.flush();
        assertThat(site.points).isEmpty();

        site.post(1, 0L);
        node.views().sync();

        assertThat(site.points).containsExactly(new Points("hot", "1", 2, viewed));
    }
}
