package io.github.rankcache.actuate;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.delay.DelayedTasks;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

class MetersAndHealthTests {
    private Watched blog;

    private void start(String... properties) {
        blog = new Watched(WebApplicationType.NONE, properties);
    }

    @AfterEach
    void stop() {
        blog.close();
    }

    @Test
    void theManualListsEveryMeterAndNoneIsTaggedWithAnId() throws IOException {
        start(
                "rankcache.counters.likes.table=post",
                "rankcache.counters.likes.count-column=like_count",
                "rankcache.counters.likes.query=select post_id id, count(*) total from comment group by post_id");
        List<String> documented = new ArrayList<>();
        for (String row : Files.readAllLines(Path.of("..", "docs", "operations.md"))) {
            if (row.matches(".*\\| (gauge|counter|timer) \\|.*")) {
                Pattern.compile("`([a-z.]+)`")
                        .matcher(row.split("\\|", -1)[1])
                        .results()
                        .forEach(name -> {
                            documented.add("rankcache." + name.group(1));
                            if (row.contains("| timer |")) {
                                documented.add("rankcache." + name.group(1) + ".failures");
                            }
                        });
            }
        }

        List<Meter.Id> meters = bean(MeterRegistry.class).getMeters().stream()
                .map(Meter::getId)
                .filter(id -> id.getName().startsWith("rankcache."))
                .toList();

        assertThat(meters.stream().map(Meter.Id::getName).distinct()).containsExactlyInAnyOrderElementsOf(documented);
        assertThat(meters.stream().flatMap(id -> id.getTags().stream()).map(Tag::getKey))
                .containsOnly("board", "counter", "cache", "queue", "reason", "result");
        assertThat(health().getStatus().getCode()).isEqualTo("UP");
    }

    @Test
    void boardsCountFlushesRebuildsAndRollovers() {
        // A check would flush, and count as a rebuild.
        start("rankcache.flush-interval=1h", "rankcache.follow-interval=1h");
        double rollovers = meter("boards.rollover");

        blog.comment(1);
        blog.comment(2);
        assertThat(List.of(meter("boards.buffered"), meter("buffer.size"))).containsOnly(2.0);
        bean(RankService.class).flush();
        assertThat(List.of(meter("boards.buffered"), meter("boards.flush"))).containsExactly(0.0, 1.0);

        blog.clock.advance(Duration.ofDays(1));
        assertThat(blog.hot().size()).isEqualTo(2);
        eventually().until(() -> meter("boards.rollover") > rollovers);

        assertThat(meter("boards.rebuild")).isEqualTo(1);
        blog.rename("comment", "gone");
        fails(() -> bean(RankService.class).rebuild("hot"));
        assertThat(meter("boards.rebuild.failures")).isPositive();
        awaitBehind("boards", "boards", "a check failed");

        blog.rename("gone", "comment");
        bean(RankService.class).rebuild("hot");
        assertThat(meter("boards.rebuild")).isGreaterThan(1);
        awaitUp("boards");
    }

    @Test
    void viewsCountWhatIsSyncedDroppedAndWaiting() {
        start("rankcache.flush-interval=1h");
        Stream.of(1, 1, 2, 999).forEach(blog.views()::record);
        assertThat(meter("views.buffered")).isEqualTo(3);
        blog.views().sync();
        assertThat(List.of(meter("views.synced"), meter("views.dropped", "reason", "no-row")))
                .containsExactly(3.0, 1.0);
        assertThat(List.of(meter("views.flush"), meter("views.sync"))).allMatch(runs -> runs > 0);

        blog.views().record(1);
        blog.rename("post", "gone");
        fails(blog.views()::sync);
        assertThat(List.of(meter("views.sync.failures"), meter("views.unsynced")))
                .containsOnly(1.0);
        eventually().until(() -> meter("views.unsynced.age") > 0);
        awaitBehind("views", "counters", "its sync fails");

        blog.rename("gone", "post");
        blog.views().sync();
        assertThat(List.of(meter("views.unsynced"), meter("views.unsynced.age")))
                .containsOnly(0.0);
        awaitUp("views");
    }

    @Test
    void viewsThatASnapshotLacksAreCountedAsDropped() {
        start();
        blog.views().record(1);
        blog.views().sync();
        blog.views().record(1);
        bean(ViewCounter.class).flush();
        blog.redis.snapshot();
        blog.views().sync();
        blog.views().record(1);
        blog.views().count(1);

        blog.redis.restartFromSnapshot();
        blog.views().record(1);

        eventually().ignoreExceptionsInstanceOf(RankCacheException.class).untilAsserted(blog.views()::sync);
        assertThat(meter("views.dropped", "reason", "in-doubt")).isEqualTo(1);
    }

    @Test
    void checksCountWhatTheyCorrectAndAreDegradedWhileTheirQueryFails() {
        start("rankcache.follow-interval=100ms", "rankcache.follow-budget=100%");
        assertThat(meter("boards.corrected")).isZero();
        double loaded = meter("caches.corrected");

        blog.saveComment(1);
        blog.database.jdbc().update("update post set title = 'Edited' where id = 1");
        eventually().until(() -> meter("boards.corrected") > 0 && meter("caches.corrected") > loaded);
        eventually().until(() -> meter("boards.check.age") < 1 && meter("caches.check.age") < 1);

        blog.rename("comment", "gone");
        awaitBehind("boards", "boards", "COMMENT");
        eventually().until(() -> meter("boards.check.age") > 1);
        assertThat(blog.hot().top(5)).extracting(RankEntry::id).containsExactly("1");

        blog.rename("gone", "comment");
        awaitUp("boards");
    }

    @Test
    void cachesCountReadsLoadsAndPolls() {
        start("rankcache.follow-interval=1h");
        assertThat(meter("caches.reload")).isEqualTo(1);
        eventually().until(() -> blog.posts().get(1).isPresent() && meter("caches.gets", "result", "local") > 0);
        assertThat(meter("caches.gets", "result", "hit")).isPositive();
        assertThat(meter("caches.local.size")).isEqualTo(1);

        assertThat(List.of(meter("caches.gets", "result", "miss"), meter("caches.load")))
                .containsOnly(0.0);
        blog.posts().get(999);
        assertThat(List.of(meter("caches.gets", "result", "miss"), meter("caches.load")))
                .containsOnly(1.0);
        eventually().until(() -> meter("caches.poll") > 0);

        blog.rename("post", "gone");
        fails(() -> blog.posts().get(998));
        fails(() -> bean(PreloadRegistry.class).reload("post"));
        assertThat(List.of(meter("caches.load.failures"), meter("caches.reload.failures")))
                .allMatch(failures -> failures > 0);
        eventually().until(() -> meter("caches.poll.failures") > 0);
        awaitBehind("caches", "caches", "POST");

        blog.rename("gone", "post");
        bean(PreloadRegistry.class).reload("post");
        awaitUp("caches");
    }

    @Test
    void queuesCountWhatWaitsRunsAndDies() {
        start();
        DelayedTasks tasks = bean(DelayedTasks.class);
        tasks.schedule("mail", "first", "wait", Duration.ZERO);
        eventually().until(() -> meter("tasks.running") == 1);
        tasks.schedule("mail", "second", "fail", Duration.ZERO);
        eventually().until(() -> meter("tasks.waiting") == 1 && meter("tasks.lag") > 0);

        blog.permits.release();

        eventually().until(() -> meter("tasks.dead") == 1 && meter("tasks.waiting") + meter("tasks.lag") == 0);
        assertThat(Stream.of("tasks.run", "tasks.run.failures", "tasks.given.up")
                        .map(this::meter))
                .containsOnly(1.0);
        assertThat(List.of(meter("tasks.flush"), meter("tasks.poll"))).allMatch(runs -> runs > 0);
    }

    @Test
    void anOutageIsDegradedNeverDownAndAFullBufferIsCounted() {
        start("rankcache.max-buffered=10", "rankcache.timeout=500ms");
        eventually().until(() -> meter("redis.available") == 1);
        assertThat(meter("buffer.capacity")).isEqualTo(10);

        blog.redis.stop();
        blog.hot().add(1, 1);
        blog.posts().evict(1);
        bean(DelayedTasks.class).schedule("mail", "late", "", Duration.ZERO);
        eventually().until(() -> meter("redis.available") == 0);
        IntStream.range(0, 12).forEach(blog.views()::record);
        // Views have taken their half of the buffer, which leaves room for two more writes.
        blog.hot().add(2, 1);
        blog.hot().add(3, 1);
        fails(() -> blog.hot().add(4, 1));

        assertThat(Stream.of("boards.dropped", "caches.buffered", "tasks.buffered")
                        .map(this::meter))
                .containsOnly(1.0);
        assertThat(meter("views.dropped", "reason", "buffer-full")).isEqualTo(7);
        eventually().until(() -> meter("tasks.poll.failures") > 0);
        assertThat(health().getStatus().getCode()).isEqualTo("DEGRADED");
        assertThat(health().getDetails()).containsKeys("redis", "buffer", "caches", "queues");

        blog.redis.restartEmpty();
        awaitUp("tasks");
        assertThat(meter("redis.available")).isEqualTo(1);
        eventually().until(() -> meter("buffer.size") == 0);
    }

    @Test
    void writesThatAFullRedisRefusesAreFailedFlushes() {
        start();
        blog.redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));

        blog.hot().add(1, 1);
        blog.views().record(1);
        bean(DelayedTasks.class).schedule("mail", "late", "", Duration.ZERO);

        awaitBehind("boards", "boards", "OOM");
        awaitBehind("views", "counters", "OOM");
        awaitBehind("tasks", "queues", "OOM");
        assertThat(Stream.of("boards", "views", "tasks").map(feature -> meter(feature + ".flush.failures")))
                .allMatch(failures -> failures > 0);

        blog.redis.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 0));
        awaitUp("boards");
    }

    private void awaitBehind(String feature, String kind, String why) {
        eventually().untilAsserted(() -> {
            assertThat(health().getStatus().getCode()).isEqualTo("DEGRADED");
            assertThat(String.valueOf(health().getDetails().get(kind))).contains(why);
            assertThat(meter(feature + ".behind")).isEqualTo(1);
        });
    }

    private void awaitUp(String feature) {
        eventually().untilAsserted(() -> {
            assertThat(health().getDetails()).isEmpty();
            assertThat(health().getStatus().getCode()).isEqualTo("UP");
            assertThat(meter(feature + ".behind")).isZero();
        });
    }

    private static void fails(ThrowingCallable call) {
        assertThatExceptionOfType(RankCacheException.class).isThrownBy(call);
    }

    /** Returns a gauge's value, or a counter's or timer's count, over all names. */
    private double meter(String name, String... tags) {
        return bean(MeterRegistry.class).get("rankcache." + name).tags(tags).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }

    private Health health() {
        return blog.context
                .getBean("rankCacheHealthIndicator", HealthIndicator.class)
                .health();
    }

    private <T> T bean(Class<T> type) {
        return blog.context.getBean(type);
    }
}
