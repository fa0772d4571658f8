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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;

/**
 * A {@code 7d} board as it grows, and through everything that could hold Redis up. Each id has points on one day of the
 * seven.
 */
final class BoardScale {
    private static final int[] SIZES = {1000, 100_000, 1_000_000};
    private static final int SCOPES = 100_000;
    private static final String BOARD = "rankcache.boards.hot.windows=7d";

    private final Server server;
    private final MovableClock clock = MovableClock.at("2026-03-10T12:00:00Z");
    private final Map<String, List<Object>> rows = new LinkedHashMap<>();
    private volatile int size;

    private BoardScale(Server server) {
        this.server = server;
    }

    static void measure(Server server, Report report) throws Exception {
        new BoardScale(server).measure(SIZES[0], 30_000);
        BoardScale scale = new BoardScale(server);
        for (int size : SIZES) {
            scale.measure(size, 5000);
        }
        report.table("A board as it grows", "", "1,000 ids", "100,000 ids", "1,000,000 ids");
        scale.rows.values().forEach(row -> report.row(row.toArray()));
    }

    static double bytesPerScope(Server server) throws Exception {
        try (Bench bench = new Bench()) {
            RankService ranks = bench.start(BOARD).getBean(RankService.class);
            long before = server.memory();
            IntStream.range(0, SCOPES * 10)
                    .forEach(n -> ranks.board("hot").scope(n / 10).add(n % 10, 1));
            ranks.flush();
            assertThat(ranks.board("hot").scope(SCOPES - 1).size()).isEqualTo(10);
            return (double) (server.memory() - before) / SCOPES;
        }
    }

    private void note(String label, double value) {
        rows.computeIfAbsent(label, unused -> new ArrayList<>(List.of(label))).add(value);
    }

    private Stream<RankEvent> events() {
        Instant now = clock.instant();
        return IntStream.range(0, size)
                .mapToObj(id -> RankEvent.of(id, 1 + id % 1000 * 919 % 1000, now.minus(Duration.ofDays(id % 7))));
    }

    private void measure(int ids, int calls) throws Exception {
        size = 0;
        clock.set(Instant.parse("2026-03-10T12:00:00Z"));
        try (Bench bench = new Bench()) {
            ApplicationContext host = bench.with("clock", clock)
                    .with("events", (RankSource) (since, until) -> events())
                    .start(BOARD, "rankcache.boards.hot.source=events");
            RankService ranks = host.getBean(RankService.class);
            Board board = ranks.board("hot");
            size = ids;

            long empty = server.memory();
            note("Slowest command while loading, ms", server.slowest(() -> {
                events().forEach(event -> board.add(event.id(), event.points(), event.at()));
                ranks.flush();
            }));
            assertThat(board.size()).isEqualTo(ids);
            note("Redis memory per id, bytes", (double) (server.memory() - empty) / ids);
            note("Slowest command in a rebuild, ms", server.slowest(() -> {
                note(
                        "A rebuild, s",
                        Server.seconds(() -> assertThat(ranks.rebuild("hot")).isEqualTo(ids)));
                eventually().until(() -> windowKeys().size() == 1);
            }));
            note("Slowest command in a rollover, ms", server.slowest(() -> crossMidnight(bench, board)));
            timeCalls(ranks, calls);
            List<String> window = windowKeys();
            note(
                    "One ZUNIONSTORE of the window, ms",
                    1000 * Server.seconds(() -> server.node().call("ZUNIONSTORE", "copy", "1", window.get(0))));
            server.node().call("UNLINK", "copy");
            note("Slowest command in `clear`, ms", server.slowest(() -> {
                board.clear();
                // The union above can hold Redis for so long that reads fall back to their last answer for a moment.
                eventually().until(() -> board.size() == 0);
            }));
        }
    }

    private void timeCalls(RankService ranks, int calls) {
        Board board = ranks.board("hot");
        Random random = new Random(1);
        note(
                "`add`, then `flush`, on one thread, µs",
                1e6
                        * Server.medianSeconds(calls, () -> {
                            board.add(random.nextInt(size), 1);
                            ranks.flush();
                        }));
        note(
                "`add` in a batch of 1,000 different ids, µs each",
                1e3
                        * Server.medianSeconds(calls / 100, () -> {
                            random.ints(0, size).distinct().limit(1000).forEach(id -> board.add(id, 1));
                            ranks.flush();
                        }));
        note("`top(10)`, on one thread, µs", 1e6 * Server.medianSeconds(calls, () -> board.top(10)));
    }

    /** Reads without a pause, from before the next window is begun until the old one has been swept away. */
    private void crossMidnight(Bench bench, Board board) {
        AtomicBoolean over = new AtomicBoolean();
        AtomicLong longest = new AtomicLong();
        CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
            while (!over.get()) {
                longest.accumulateAndGet((long) (1e6 * Server.seconds(() -> board.top(10))), Math::max);
            }
        });
        clock.set(Instant.parse("2026-03-10T23:50:00Z"));
        String state = server.node().keys("bench:rank:").stream()
                .filter(key -> key.endsWith(":s:"))
                .findFirst()
                .orElseThrow();
        note(
                "Building the next window, s",
                Server.seconds(() -> eventually()
                        .until(() -> bench.template().opsForHash().values(state).stream()
                                .anyMatch(slot -> slot.toString().endsWith("ready")))));
        clock.set(Instant.parse("2026-03-11T00:00:00Z"));
        assertThat(board.size())
                .isEqualTo(IntStream.range(0, size).filter(id -> id % 7 != 6).count());
        eventually().until(() -> windowKeys().size() == 1);
        over.set(true);
        reader.join();
        note("Slowest `top(10)` across midnight, ms", longest.get() / 1000.0);
    }

    private List<String> windowKeys() {
        return server.node().keys("bench:rank:").stream()
                .filter(key -> key.contains(":w:"))
                .toList();
    }
}
