package io.github.rankcache.benchmarks;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.rank.RankSource;
import io.github.rankcache.testing.MovableClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A {@code 7d} board as it grows, and through everything that could hold Redis up. Each id has points on one day of the
 * seven.
 */
final class BoardScale {
    private static final List<Integer> SIZES = List.of(1000, 100_000, 1_000_000, 10_000_000);
    private static final String FILL = "A check that fills the board, s";
    private static final String CHECK = "A check that finds no difference, s";
    private static final String CHECK_COMMAND = "Slowest command in those checks, ms";
    private static final String WRITE_COMMAND = "Slowest command in 100,000 backdated adds, ms";
    private static final String NEXT_WINDOW = "Building the next window, s";
    private static final String CUT_SHORT = "Next window unfinished when the run ended, after s";
    private static final String ROLLOVER_READ = "Slowest `top(10)` in a rollover, ms";
    private static final String ROLLOVER_COMMAND = "Slowest command in a rollover, ms";
    private static final String ADD = "`add`, then `flush`, on one thread, µs";
    private static final String BATCH = "`add` in a batch of 1,000 different ids, µs each";
    private static final String TOP = "`top(10)`, on one thread, µs";
    private static final String UNION = "One ZUNIONSTORE of the window, ms";
    private static final String CLEAR_COMMAND = "Slowest command in `clear`, ms";
    private static final List<String> COMMANDS = List.of(CHECK_COMMAND, WRITE_COMMAND, ROLLOVER_COMMAND, CLEAR_COMMAND);

    private final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");
    private final Figures figures;
    private final int ids;
    private final RankService ranks;
    private final Board board;
    private volatile boolean sourceIsFilled;

    private BoardScale(Bench bench, int ids, Figures figures) {
        this.figures = figures;
        this.ids = ids;
        this.ranks = bench.with("clock", clock)
                .with("events", (RankSource) (since, until) ->
                        IntStream.range(0, sourceIsFilled ? ids : 0).mapToObj(this::event))
                // The source lacks the adds that are timed, so a check of its own accord would undo them.
                .start(BoardWork.BOARD, "rankcache.boards.hot.source=events", "rankcache.boards.hot.rebuild=none")
                .getBean(RankService.class);
        this.board = ranks.board("hot");
    }

    static String name(int ids) {
        return "board-" + ids;
    }

    static Stream<Measurement> measurements() {
        return SIZES.stream()
                .map(ids -> new Measurement(
                        name(ids),
                        ids < 10_000_000 ? Work.OURS : "large board",
                        Duration.ofMinutes(ids < 10_000_000 ? 3 : 20),
                        figures -> {
                            try (Bench bench = new Bench()) {
                                new BoardScale(bench, Pace.size(ids), figures).measure();
                            }
                        }));
    }

    static Stream<Integer> measuredSizes(Report report) {
        return SIZES.stream().filter(ids -> report.has(name(ids)));
    }

    static void addTo(Markdown page, Report report) {
        List<String> boards = measuredSizes(report).map(BoardScale::name).toList();
        page.table(
                "A board as it grows",
                Stream.concat(Stream.of(""), measuredSizes(report).map(ids -> Markdown.number(ids) + " ids"))
                        .toArray(String[]::new));
        for (String figure : List.of(
                FILL,
                CHECK,
                NEXT_WINDOW,
                CUT_SHORT,
                ROLLOVER_READ,
                ADD,
                BATCH,
                TOP,
                UNION,
                CHECK_COMMAND,
                WRITE_COMMAND,
                ROLLOVER_COMMAND,
                CLEAR_COMMAND)) {
            List<Double> values =
                    boards.stream().map(board -> report.get(board, figure)).toList();
            if (values.stream().anyMatch(value -> !value.isNaN())) {
                page.row(Stream.concat(
                                Stream.of(figure),
                                values.stream().map(value -> value == 0 ? "under 1" : Markdown.number(value)))
                        .toArray());
            }
        }
        if (!boards.isEmpty()) {
            Stream<String> verdicts = boards.stream()
                    .map(board -> Markdown.atMost(
                            10,
                            COMMANDS.stream()
                                    .mapToDouble(figure -> report.get(board, figure))
                                    .max()
                                    .orElseThrow()));
            page.row(Stream.concat(Stream.of("Target for the slowest command, ms"), verdicts)
                    .toArray());
        }
    }

    private RankEvent event(int id) {
        return RankEvent.of(id, 1 + id % 1000 * 919 % 1000, clock.instant().minus(Duration.ofDays(id % 7)));
    }

    private void measure() {
        long empty = Server.memory();
        sourceIsFilled = true;
        figures.put(CHECK_COMMAND, Server.slowest(() -> {
            Runnable check = () -> assertThat(ranks.rebuild("hot")).isEqualTo(ids);
            figures.put(FILL, Pace.seconds(check));
            figures.put(CHECK, Pace.seconds(check));
        }));
        assertThat(board.size()).isEqualTo(ids);
        figures.put(MemoryUse.BYTES, (double) (Server.memory() - empty) / ids);
        figures.put(WRITE_COMMAND, Server.slowest(() -> {
            new Random(1)
                    .ints(Pace.size(100_000), 0, ids)
                    .mapToObj(this::event)
                    .forEach(event -> board.add(event.id(), event.points(), event.at()));
            Work.drain(ranks::flush);
        }));
        timeCalls();
        figures.put(ROLLOVER_COMMAND, Server.slowest(this::readThroughRollover));
        // A larger copy would hold Redis for most of a minute.
        if (ids <= 1_000_000) {
            String window = windowKeys().get(0);
            figures.put(UNION, 1000 * Pace.seconds(() -> Server.call(redis -> redis.zunionstore("copy", window))));
            Server.call(redis -> redis.unlink("copy"));
        }
        figures.put(CLEAR_COMMAND, Server.slowest(() -> {
            board.clear();
            // The union above can hold Redis for so long that reads fall back to their last answer for a moment.
            eventually().until(() -> board.size() == 0);
        }));
    }

    /** Leaves alone the ids of the oldest day, so that they all leave the window at midnight. */
    private void timeCalls() {
        Random random = new Random(1);
        int[] staying = IntStream.range(0, ids).filter(id -> id % 7 != 6).toArray();
        Runnable addOne = () -> {
            board.add(staying[random.nextInt(staying.length)], 1);
            ranks.flush();
        };
        int batch = Math.min(1000, staying.length);
        Runnable addMany = () -> {
            random.ints(0, staying.length).distinct().limit(batch).forEach(index -> board.add(staying[index], 1));
            ranks.flush();
        };
        Pace.warmUp(
                2,
                () -> Pace.medianSeconds(1000, () -> {
                    addOne.run();
                    board.top(10);
                }));
        int calls = Pace.SMOKE ? 100 : 2000;
        figures.put(ADD, 1e6 * Pace.medianSeconds(calls, addOne));
        figures.put(BATCH, 1e6 / batch * Pace.medianSeconds(calls / 100, addMany));
        figures.put(TOP, 1e6 * Pace.medianSeconds(calls, () -> board.top(10)));
    }

    /** Reads without a pause, from before the next window is begun until the old one has been swept away. */
    private void readThroughRollover() {
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Double> longest = CompletableFuture.supplyAsync(() -> {
            double seconds = 0;
            while (!over.get()) {
                seconds = Math.max(seconds, Pace.seconds(() -> board.top(10)));
            }
            return seconds;
        });
        try {
            rollOver();
        } finally {
            over.set(true);
        }
        figures.put(ROLLOVER_READ, 1000 * longest.join());
    }

    /** Stops waiting for the next window when the run's time is up, and then stays before midnight. */
    private void rollOver() {
        long end = Math.max(Long.getLong(Pace.END) - 15_000, System.currentTimeMillis() + 20_000);
        String state = Server.keys("bench:rank:*:s:").get(0);
        BooleanSupplier ready =
                () -> Server.call(redis -> redis.hvals(state)).stream().anyMatch(slot -> slot.endsWith("ready"));
        clock.set(Instant.parse("2026-03-10T23:50:00Z"));
        double seconds = Pace.seconds(() -> eventually()
                .pollInterval(Duration.ofMillis(100))
                .forever()
                .until(() -> ready.getAsBoolean() || System.currentTimeMillis() > end));
        if (!ready.getAsBoolean()) {
            figures.put(CUT_SHORT, seconds);
            return;
        }
        figures.put(NEXT_WINDOW, seconds);
        clock.set(Instant.parse("2026-03-11T00:00:00Z"));
        assertThat(board.size())
                .isEqualTo(IntStream.range(0, ids).filter(id -> id % 7 != 6).count());
        eventually().until(() -> windowKeys().size() == 1);
    }

    private static List<String> windowKeys() {
        return Server.keys("bench:rank:*:w:*").stream()
                .filter(key -> !key.contains(":side-"))
                .toList();
    }
}
