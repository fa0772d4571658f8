package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Boards that Redis holds in another format than this release writes. */
class BoardMigrationTests extends BoardTestBase {
    private static final String FORMAT_1 = """
            {"untidy":false,"retired":[],"live":{"id":"g","score":"SUM","zone":"UTC","rollUp":false,
            "cutoff":0,"queriedAt":0,"windows":{"7d":"7d.w"}}}""";

    private final String prefix = namespace + ":rank:{hot}:";

    /** Stores 2 points for "old" on the window's first day, and 3 for "new" on its last. */
    private void storeFormat1(TestRedis server) {
        StringRedisTemplate template = server.template();
        template.opsForHash().putAll(prefix + "layout", Map.of("format", "1", "version", "v", "layout", FORMAT_1));
        template.opsForHash()
                .putAll(
                        prefix + "g:s:",
                        Map.of("rev", "1", "w:7d.w", "a " + span(4), "b:" + day(4), "", "b:" + day(10), ""));
        template.opsForHash().put(prefix + "g:b:" + day(4) + ":", "old", "-2");
        template.opsForHash().put(prefix + "g:b:" + day(10) + ":", "new", "-3");
        template.opsForZSet().add(prefix + "g:w:7d.w:a:", "old", -2);
        template.opsForZSet().add(prefix + "g:w:7d.w:a:", "new", -3);
    }

    private static String day(int ofMarch) {
        return "d" + LocalDate.of(2026, 3, ofMarch).toEpochDay();
    }

    private static String span(int fromMarch) {
        long from = LocalDate.of(2026, 3, fromMarch).toEpochDay() * 86_400;
        return from + " " + (from + 7 * 86_400);
    }

    private Map<Object, Object> layout(TestRedis server) {
        return server.template().opsForHash().entries(prefix + "layout");
    }

    @Test
    void theFirstNodeMigratesTheBoardAndLaterOnesLeaveIt() {
        storeFormat1(redis);

        assertThat(start("7d").top("7d")).containsExactly("1:new=3", "2:old=2");
        Object version = layout(redis).get("version");
        assertThat(version).as("an earlier release's scripts check it").isNotEqualTo("v");

        assertThat(start("7d").top("7d")).containsExactly("1:new=3", "2:old=2");
        assertThat(layout(redis)).containsEntry("format", "3").containsEntry("version", version);
    }

    @Test
    void aRolloverThatWasCutShortIsFinished() {
        storeFormat1(redis);
        // It has gone through the first two of its sources: the current window, and the day that leaves.
        redis.template().opsForHash().put(prefix + "g:s:", "n:7d.w", "b " + span(5) + " 3 0");
        redis.template().opsForZSet().add(prefix + "g:w:7d.w:b:", "new", -3);
        redis.template().opsForHash().put(prefix + "g:s:", "b:" + day(11), "");
        redis.template().opsForHash().put(prefix + "g:b:" + day(11) + ":", "early", "-1");
        clock.set(Instant.parse("2026-03-11T00:10:00Z"));

        TestBoard node = start("7d");

        assertThat(node.top("7d")).containsExactly("1:new=3", "2:early=1");
        node.board.hide("new");
        clock.advance(Duration.ofDays(1));
        assertThat(node.top("7d")).containsExactly("1:early=1");
    }

    @Test
    void aFullRedisIsMigratedAndRead() {
        TestRedis own = closing(TestRedis.start());
        storeFormat1(own);
        own.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));

        TestBoard node = closing(new TestBoard(own.connectionFactory(), settings, clock, windows("7d")));

        assertThat(node.top("7d")).containsExactly("1:new=3", "2:old=2");
    }

    @Test
    void aNodeThatCannotStartMigratesNothing() {
        storeFormat1(redis);

        assertThatThrownBy(() -> start(windows("7d").score(Score.LOWEST))).isInstanceOf(InvalidSettingException.class);

        assertThat(layout(redis)).containsEntry("format", "1").containsEntry("layout", FORMAT_1);
    }

    @Test
    void aLaterFormatIsRefusedAndLeftAsItIs() {
        storeFormat1(redis);
        redis.template().opsForHash().put(prefix + "layout", "format", "4");

        assertThatThrownBy(() -> start("7d").top("7d")).hasMessageContaining("needs a later release");

        assertThat(layout(redis)).containsEntry("format", "4").containsEntry("version", "v");
    }
}
