package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.springframework.context.ApplicationContext;

/** What an id takes in Redis on a board with the windows {@code 7d, 30d, all}, and what a visitor's mark takes. */
final class BoardMemory {
    private static final int IDS = Pace.size(10_000);

    private BoardMemory() {}

    static void measure(Bench bench) {
        ApplicationContext application = bench.start(
                "rankcache.boards.daily.windows=7d, 30d, all",
                "rankcache.boards.once.windows=7d, 30d, all",
                "rankcache.boards.uuids.windows=7d, 30d, all",
                "rankcache.views.post.once-per=30m");
        RankService ranks = application.getBean(RankService.class);
        Results.figure(
                "Redis memory for an id with points on each of 30 days, on `7d, 30d, all`",
                "bytes",
                bytesPerId(bench, ranks, "daily", 30, id -> 100_000 + id));
        Results.figure(
                "The same, with points only today", "bytes", bytesPerId(bench, ranks, "once", 1, id -> 100_000 + id));
        Results.figure(
                "The same, for a UUID with points on 7 days",
                "bytes",
                bytesPerId(bench, ranks, "uuids", 7, id -> new UUID(0, id)));

        ViewCounter counter = application.getBean(ViewCounter.class);
        Views views = counter.views("post");
        // The counts take their memory first, so that only marks are measured.
        IntStream.range(0, IDS).forEach(views::record);
        counter.flush();
        long before = bench.memory();
        for (int visitor = 0; visitor < 20; visitor++) {
            for (int id = 0; id < IDS; id++) {
                views.record(id, "visitor " + visitor + " of " + id);
            }
            Bench.drain(counter::flush);
        }
        assertThat(views.count(0)).isEqualTo(21);
        Results.figure("Redis memory for a `once-per` mark", "bytes", (bench.memory() - before) / (20.0 * IDS));
    }

    private static double bytesPerId(Bench bench, RankService ranks, String name, int days, IntFunction<Object> ids) {
        Board board = ranks.board(name);
        long before = bench.memory();
        for (int day = 0; day < days; day++) {
            Instant at = Instant.now().minus(Duration.ofDays(day));
            IntStream.range(0, IDS).forEach(id -> board.add(ids.apply(id), 1 + id % 50, at));
            Bench.drain(ranks::flush);
        }
        assertThat(board.window("30d").top(1).get(0).score()).isEqualTo(50 * days);
        double bytes = (double) (bench.memory() - before) / IDS;
        int length = ids.apply(IDS - 1).toString().length();
        assertThat(3.0 * (100 + length) + days * (55 + length))
                .as("the formula in docs/performance.md")
                .isCloseTo(bytes, withinPercentage(25));
        return bytes;
    }
}
