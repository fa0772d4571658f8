package io.github.rankcache.autoconfigure;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.RealData;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Replays a forum's comments, a web server's log and a music shop's tracks through an application. */
class RealDataTests {
    /** The size of the week's board and its top five, by zone and moment. */
    private static final Map<String, Map<String, String>> WEEKS = Map.of(
            "UTC",
            Map.of(
                    "2018-03-31T20:00:00Z", "72: 1353:24, 1472:20, 1383:17, 1515:15, 1356:14",
                    "2018-06-15T15:59:59Z", "39: 2282:14, 2289:11, 2261:9, 2321:9, 2336:9",
                    "2018-06-15T16:00:00Z", "39: 2282:14, 2289:11, 2261:9, 2321:9, 2336:9",
                    "2018-09-05T12:00:00Z", "13: 4107:9, 4110:6, 4118:6, 4125:6, 4126:4"),
            "Asia/Shanghai",
            Map.of(
                    "2018-03-31T20:00:00Z", "70: 1353:24, 1472:20, 1383:17, 1515:15, 1356:14",
                    "2018-06-15T15:59:59Z", "39: 2282:14, 2289:11, 2261:9, 2321:9, 2336:9",
                    "2018-06-15T16:00:00Z", "36: 2282:14, 2289:11, 2321:9, 2336:9, 2261:8",
                    "2018-09-05T12:00:00Z", "15: 4110:15, 4107:12, 4118:6, 4125:6, 4126:4"));

    @AutoClose
    private final Database database = TestDatabase.H2.create();

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Shanghai"})
    void commentsAddedAsTheyWereWrittenGiveTheWeeksRanking(String zone) {
        Queue<Map<String, String>> comments = new ArrayDeque<>(RealData.rows("comments.csv").stream()
                .sorted(Comparator.comparing(RealDataTests::written))
                .toList());
        MovableClock clock = new MovableClock(written(comments.element()));

        host().withBean(Clock.class, () -> clock)
                .withPropertyValues("rankcache.zone=" + zone, "rankcache.boards.hot-posts.windows=7d")
                .run(context -> new TreeMap<>(WEEKS.get(zone)).forEach((moment, expected) -> {
                    Board hot = context.getBean(RankService.class).board("hot-posts");
                    while (!comments.isEmpty() && !written(comments.element()).isAfter(Instant.parse(moment))) {
                        Map<String, String> comment = comments.remove();
                        clock.set(written(comment));
                        hot.add(comment.get("post_id"), 1);
                    }
                    clock.set(Instant.parse(moment));
                    assertThat(week(hot)).as(moment).isEqualTo(expected);
                }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Shanghai"})
    void aBoardRebuiltFromTheCommentTableGivesTheSameRanking(String zone) {
        database.jdbc().execute("create table comment (post_id bigint, created_at timestamp with time zone)");
        database.jdbc()
                .batchUpdate(
                        "insert into comment values (?, ?)",
                        RealData.rows("comments.csv").stream()
                                .map(row ->
                                        new Object[] {row.get("post_id"), OffsetDateTime.parse(row.get("created_at"))})
                                .toList());

        WEEKS.get(zone)
                .forEach((moment, expected) -> host().withBean(Clock.class, () -> MovableClock.at(moment))
                        .withPropertyValues(
                                "rankcache.zone=" + zone,
                                "rankcache.boards.hot-posts.query=select post_id as id, created_at as event_time"
                                        + " from comment where created_at >= :since and created_at < :until")
                        .run(context -> assertThat(
                                        week(context.getBean(RankService.class).board("hot-posts")))
                                .as(moment)
                                .isEqualTo(expected)));
    }

    @Test
    void everyRequestOfTheLogEndsUpInSql() {
        List<Map<String, String>> requests = RealData.rows("views.csv");
        Map<String, Long> expected = requests.stream().collect(groupingBy(row -> row.get("path"), counting()));
        database.jdbc().execute("create table page (path varchar(200) primary key, view_count bigint)");
        expected.keySet().forEach(path -> database.jdbc().update("insert into page (path) values (?)", path));

        host().withPropertyValues("rankcache.views.page.table=page", "rankcache.views.page.id-column=path")
                .run(context -> {
                    Views views = context.getBean(ViewCounter.class).views("page");
                    requests.forEach(request -> views.record(request.get("path"), request.get("visitor")));
                    assertThat(views.counts(expected.keySet())).isEqualTo(expected);
                });

        Map<String, Long> stored = new HashMap<>();
        database.jdbc().query("select path, view_count from page", row -> {
            stored.put(row.getString(1), row.getLong(2));
        });
        assertThat(stored).isEqualTo(expected).hasSize(1363).containsEntry("/", 575L);
        assertThat(stored.values().stream().mapToLong(Long::longValue).sum()).isEqualTo(9995);
    }

    @Test
    void everyTrackIsPreloadedUnderItsOwnKey() {
        List<Track> tracks = RealData.rows("track.csv").stream()
                .map(row -> new Track(
                        Long.parseLong(row.get("track_id")),
                        row.get("name"),
                        row.get("composer").isEmpty() ? null : row.get("composer"),
                        new BigDecimal(row.get("unit_price"))))
                .toList();
        database.jdbc()
                .execute("create table track (track_id bigint, name varchar, composer varchar, price decimal(9, 2))");
        database.jdbc()
                .batchUpdate(
                        "insert into track values (?, ?, ?, ?)",
                        tracks.stream()
                                .map(track -> new Object[] {track.trackId, track.name, track.composer, track.price})
                                .toList());
        String namespace = TestRedis.namespace();

        host().withPropertyValues(
                        "rankcache.namespace=" + namespace,
                        "rankcache.caches.track.query=select * from track",
                        "rankcache.caches.track.key=track_id")
                .run(context -> {
                    Set<String> keys = TestRedis.shared().keys(namespace + ":cache:track:");
                    assertThat(keys).hasSize(3503);
                    assertThat(TestRedis.shared().template().opsForValue().multiGet(keys))
                            .filteredOn(json -> !json.contains("\"composer\":"))
                            .hasSize(977);
                    Map<Long, Track> cached = context.getBean(PreloadRegistry.class)
                            .cache("track", Track.class)
                            .getAll(tracks.stream().map(Track::trackId).toList());
                    assertThat(Set.copyOf(cached.values())).isEqualTo(Set.copyOf(tracks));
                });
    }

    private ApplicationContextRunner host() {
        return Hosts.withSql(TestRedis.shared(), database);
    }

    private static Instant written(Map<String, String> comment) {
        return Instant.parse(comment.get("created_at"));
    }

    private static String week(Board board) {
        return board.size() + ": "
                + board.top(5).stream()
                        .map(entry -> entry.id() + ":" + (long) entry.score())
                        .collect(joining(", "));
    }

    record Track(long trackId, String name, String composer, BigDecimal price) {}
}
