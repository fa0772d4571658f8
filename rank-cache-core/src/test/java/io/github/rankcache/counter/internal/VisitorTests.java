package io.github.rankcache.counter.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.github.rankcache.counter.internal.Site.Points;
import io.github.rankcache.counter.internal.Site.Running;
import io.github.rankcache.testing.RealData;
import io.github.rankcache.view.Views;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
                expected.add(new Points("hot", null, id, 1, now));
            }
            node.views().record(id, visitor);
            if (random.nextInt(60) == 0) {
                node.send();
            }
        }

        node.flush();

        assertThat(site.points.stream()
                        .flatMap(given -> Stream.generate(() -> new Points("hot", null, given.id(), 1, given.at()))
                                .limit((long) given.points())))
                .containsExactlyInAnyOrderElementsOf(expected);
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
                .filteredOn(key -> key.matches(".*:marks:\\d+:\\d+"))
                .map(key -> site.redis.template().opsForHash().entries(key).toString())
                .singleElement(STRING)
                .matches("\\{-?\\d+=" + site.clock.millis() + "}");
    }

    @Test
    void markOfTheFirstReleaseHoldsForItsPeriod() throws Exception {
        Views views = site.start(Site.counter().oncePer(HALF_HOUR)).views();
        byte[] digest = MessageDigest.getInstance("SHA-256")
                .digest((site.settings.namespace() + ":view:{post:0}:visitor").getBytes(UTF_8));
        String hash = Base64.getUrlEncoder().encodeToString(Arrays.copyOf(digest, 12));
        site.redis
                .template()
                .opsForValue()
                .set(site.keys().shardOf("1").seen(hash, "1"), Long.toString(site.clock.millis()), HALF_HOUR);

        site.clock.advance(HALF_HOUR.minusMillis(1));
        views.record(1, "visitor");
        assertThat(views.count(1)).isZero();

        for (int view = 0; view < 2; view++) {
            site.clock.advance(Duration.ofMillis(1));
            views.record(1, "visitor");
            assertThat(views.count(1)).isEqualTo(1);
        }
    }

    /** Views arrive out of order, in slices that are empty, nearly full or full. */
    @ParameterizedTest
    @ValueSource(ints = {0, 96 * 1024 - 5, 96 * 1024})
    void lateViewsAndFullSlicesCountAsIfEachMarkHadOneKey(int marksOfOthers) {
        Random random = new Random(marksOfOthers);
        Running node = site.start(Site.counter().oncePer(HALF_HOUR).uniqueVisitors(true));
        long period = HALF_HOUR.toMillis();
        long start = site.clock.millis();
        for (int slice = 0; slice < 12; slice++) {
            site.redis.template().opsForValue().set(sizeKey(start + 2 * period * slice), "" + marksOfOthers, HALF_HOUR);
        }
        Map<String, Long> lastCounted = new HashMap<>();
        long expected = 0;
        for (int step = 0; step < 300; step++) {
            long now = start + step * period / 15 + random.nextLong(period);
            site.clock.set(Instant.ofEpochMilli(now));
            for (int view = 0; view < 3; view++) {
                String visitor = "v" + random.nextInt(20);
                node.views().record(1, visitor);
                if (now - lastCounted.getOrDefault(visitor, 0L) >= period) {
                    lastCounted.put(visitor, now);
                    expected++;
                }
            }
            assertThat(node.views().count(1)).as("step %d", step).isEqualTo(expected);
        }
        assertThat(node.views().uniqueVisitors(1)).isBetween(19L, 20L);
    }

    @Test
    void marksShareSmallHashesUntilTheirSliceIsFullAndAllExpire() {
        Running node = site.start(Site.counter().oncePer(HALF_HOUR));
        site.redis.template().opsForValue().set(sizeKey(site.clock.millis()), "" + (96 * 1024 - 5000));

        for (int round = 0; round < 2; round++) {
            IntStream.range(0, 5100).forEach(i -> node.views().record(1, "visitor" + i));
            assertThat(node.views().count(1)).isEqualTo(5100);
        }

        var keys = site.redis.keys(site.settings.namespace());
        List<Long> sizes = keys.stream()
                .filter(key -> key.matches(".*:marks:\\d+:\\d+"))
                .map(site.redis.template().opsForHash()::size)
                .toList();
        assertThat(sizes).hasSizeBetween(1000, 1024).allMatch(size -> size < 25);
        assertThat(sizes.stream().mapToLong(Long::longValue).sum()).isEqualTo(5000);
        assertThat(keys).filteredOn(key -> key.contains(":seen:")).hasSize(100);
        assertThat(keys)
                .filteredOn(key -> key.matches(".*:(marks|seen):.*"))
                .map(site.redis.template()::getExpire)
                .allMatch(seconds -> seconds > 25 * 60 && seconds < 31 * 60);
    }

    @Test
    void idsWithTheSameHashCodeHaveMarksOfTheirOwn() {
        Views views = site.start(Site.counter().oncePer(HALF_HOUR)).views();
        views.record("Aa", "visitor");
        views.record("BB", "visitor");

        assertThat(views.counts(List.of("Aa", "BB"))).containsExactly(entry("Aa", 1L), entry("BB", 1L));
    }

    private String sizeKey(long millis) {
        return site.keys().shardOf("1").marks(millis / (2 * HALF_HOUR.toMillis())) + "size";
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
    void pointsCarryTheTimeOfTheViewAndGoToARowThatComesBeforeTheSync() {
        Running node = site.start(site.inTable().board("hot", 2));
        Instant viewed = site.clock.instant();
        node.views().record(1);
        site.clock.advance(Duration.ofDays(1));
        node.send();
        assertThat(site.points).isEmpty();

        site.post(1, 0L);
        node.views().sync();

        assertThat(site.points).containsExactly(new Points("hot", null, "1", 2, viewed));
    }
}
