package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.MovableClock;
import io.github.rankcache.testing.RedisStack;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class ClockSkewTests extends Drill {

    private static final Instant MIDNIGHT = Instant.parse("2026-03-02T00:00:00Z");

    @Test
    void nodesThirtySecondsApartAgreeAfterMidnight() {
        open(RedisStack.configured());
        blog.set("follow-interval", "500ms").set("follow-budget", "100%");
        MovableClock clock = new MovableClock(MIDNIGHT.minus(20, ChronoUnit.MINUTES));
        blog.insertComment(1, MIDNIGHT.minus(7, ChronoUnit.DAYS));
        Host behind = blog.start(clock);
        Host ahead = blog.start(Clock.offset(clock, Duration.ofSeconds(30)));
        Traffic traffic = trafficThrough(behind, ahead);

        // For a part of every minute the two disagree on the minute, and once on the day.
        Instant end = MIDNIGHT.plus(5, ChronoUnit.MINUTES);
        while (clock.instant().isBefore(end)) {
            clock.advance(Duration.ofSeconds(20));
            traffic.awaitVisits(20);
        }

        traffic.stopAndCheckTotals();
        assertThat(traffic.failedReads()).isEmpty();
        for (Host host : List.of(behind, ahead)) {
            // An add that the jumping clock has made late is put right by the next check.
            traffic.untilSettled(() -> {
                assertThat(Host.scores(host.hot().window("day"))).isEqualTo(blog.commentsSince(MIDNIGHT));
                assertThat(Host.scores(host.hot().window("15m")))
                        .isEqualTo(blog.commentsSince(end.minus(14, ChronoUnit.MINUTES)));
            });
        }
    }
}
