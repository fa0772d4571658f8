package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.testing.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.Slowlog;

/** How long one command holds Redis, through everything that a large {@code 7d} board does. */
final class LongestCommands {
    private static final int IDS = Pace.size(1_000_000);

    private final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");
    private final Jedis redis;
    private volatile boolean sourceIsFilled;

    private LongestCommands(Jedis redis) {
        this.redis = redis;
    }

    static void measure(Bench bench) {
        new LongestCommands(bench.redis).run(bench);
    }

    private RankEvent event(int id) {
        return RankEvent.of(id, 1 + id % 1000 * 919 % 1000, clock.instant().minus(Duration.ofDays(id % 7)));
    }

    private void run(Bench bench) {
        RankService ranks = bench.with("clock", clock)
                .with("events", (RankSource) (since, until) ->
                        IntStream.range(0, sourceIsFilled ? IDS : 0).mapToObj(this::event))
                // The source lacks the adds, so a check of its own accord would undo them.
                .start(
                        "rankcache.zone=UTC",
                        "rankcache.boards.hot.windows=7d",
                        "rankcache.boards.hot.source=events",
                        "rankcache.boards.hot.rebuild=none")
                .getBean(RankService.class);
        Board board = ranks.board("hot");
        sourceIsFilled = true;
        redis.configSet("slowlog-log-slower-than", "1000");
        redis.configSet("slowlog-max-len", "1000000");

        during("filling a board of " + Results.number(IDS) + " ids", () -> ranks.rebuild("hot"));
        during("a check of it", () -> assertThat(ranks.rebuild("hot")).isEqualTo(IDS));
        during("100,000 backdated adds", () -> {
            new Random(1)
                    .ints(100_000, 0, IDS)
                    .mapToObj(this::event)
                    .forEach(event -> board.add(event.id(), event.points(), event.at()));
            Bench.drain(ranks::flush);
        });
        during("a rollover", () -> {
            clock.set(Instant.parse("2026-03-11T00:00:00Z"));
            long staying = IntStream.range(0, IDS).filter(id -> id % 7 != 6).count();
            eventually()
                    .ignoreException(RedisUnavailableException.class)
                    .pollInterval(Duration.ofSeconds(1))
                    .forever()
                    .until(() -> board.size() == staying);
        });
        during("`clear`", () -> {
            board.clear();
            assertThat(board.size()).isZero();
        });
    }

    private void during(String what, Runnable work) {
        redis.slowlogReset();
        work.run();
        long micros = redis.slowlogGet(1_000_000).stream()
                .mapToLong(Slowlog::getExecutionTime)
                .max()
                .orElse(1000);
        Results.figure("The slowest command in " + what + ", or 1 if all are quicker", "ms", micros / 1000.0);
    }
}
