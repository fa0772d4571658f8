package io.github.rankcache.counter.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.transaction.HostCalls;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RetentionClockTests {
    @Test
    void aMachineThatIsAYearAheadDeletesNoDay() throws Exception {
        try (Site site = new Site()) {
            site.clock.set(Instant.now());
            site.start(site.inTable().dailyTable("post_daily"));
            site.sql("insert into post_daily values (1, current_date, 1)");
            Clock ahead = Clock.offset(Clock.systemUTC(), Duration.ofDays(365));
            Node node = new Node(
                    site.settings,
                    site.redis.connectionFactory(),
                    ahead,
                    ahead,
                    new HostCalls(site.hostTransactions, site.hostTransactions, Optional::empty));
            RunningCounters counters = new RunningCounters(
                    node,
                    List.of(site.inTable()
                            .dailyTable("post_daily")
                            .dailyRetention(Duration.ofDays(90))
                            .build()),
                    site.boards);
            try {
                node.start(List.of(counters));

                eventually()
                        .until(() -> counters.monitored().get(0).behind().isPresent()
                                || site.number("select count(*) from post_daily") == 0);

                assertThat(site.number("select count(*) from post_daily")).isOne();
                assertThat(counters.monitored().get(0).behind().orElseThrow()).contains("ahead of the database's");
            } finally {
                node.stop();
            }
        }
    }
}
