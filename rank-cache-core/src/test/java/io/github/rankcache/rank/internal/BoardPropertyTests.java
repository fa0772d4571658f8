package io.github.rankcache.rank.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEvent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random histories on two nodes, around changes of daylight saving. After every step, every window must equal the
 * model.
 */
class BoardPropertyTests extends BoardTestBase {
    private static final List<String> EXACT =
            List.of("7d", "24h", "15m", "day", "yesterday", "week", "last-week", "month", "last-month", "all");
    private static final List<String> SCOPES = Arrays.asList(null, "a", "b");
    private static final int[] SECONDS = {1, 60, 600, 3600, 20_000, 86_400, 400_000};
    private static final int STEPS = Integer.getInteger("rankcache.test.steps", 120);

    @ParameterizedTest
    @CsvSource({
        "1, America/New_York, 2026-03-05T00:00:00Z, SUM, true",
        "2, Australia/Lord_Howe, 2026-03-30T00:00:00Z, SUM, false",
        "3, America/Santiago, 2026-09-01T00:00:00Z, HIGHEST, true",
        "4, Europe/Berlin, 2026-10-20T00:00:00Z, LOWEST, false",
        "5, America/Havana, 2026-10-28T00:00:00Z, SUM, false"
    })
    void everyWindowEqualsTheModel(long seed, ZoneId zone, Instant begin, Score score, boolean rollUp) {
        Random random = new Random(seed);
        settings = settings.withZone(zone);
        clock.set(begin);
        BoardModel model = new BoardModel(zone, score, rollUp);
        BoardDefinition.Builder definition = TestBoard.windows(
                        String.join(",", EXACT) + (score == Score.SUM ? ",decay-6h" : ""))
                .score(score)
                .rollUp(rollUp)
                .source((since, until) -> model.events.stream());
        TestBoard[] nodes = {start(definition), start(definition)};

        for (int step = 0; step < STEPS; step++) {
            int which = random.nextInt(2);
            TestBoard node = nodes[which];
            String scope = SCOPES.get(random.nextInt(SCOPES.size()));
            int action = random.nextInt(100);
            if (action < 45) {
                IntStream.rangeClosed(0, random.nextInt(8)).forEach(i -> add(node, model, scope, random));
            } else if (action < 51) {
                String id = Integer.toString(random.nextInt(8));
                scoped(node, scope).remove(id);
                model.remove(scope, id);
            } else if (action < 53) {
                scoped(node, scope).clear();
                model.clear(scope);
            } else if (action < 75) {
                clock.advance(Duration.ofSeconds(someSeconds(random)));
            } else if (action < 84) {
                Instant midnight = LocalDate.ofInstant(clock.instant(), zone)
                        .plusDays(1)
                        .atStartOfDay(zone)
                        .toInstant();
                clock.set(Collections.max(List.of(clock.instant(), midnight.minusSeconds(random.nextInt(3) * 60L))));
            } else if (action < 92) {
                node.upkeep();
            } else if (action < 96) {
                node.close();
                nodes[which] = start(definition);
            } else {
                node.ranks.rebuild("hot");
                model.rebuild();
            }
            nodes[which].ranks.flush();
            // The last scope is read only now and then, so that it also falls behind and is swept while idle.
            for (String checked : SCOPES.subList(0, step % 15 == 0 ? 3 : 2)) {
                check(
                        scoped(nodes[1 - which], checked),
                        model,
                        checked,
                        score,
                        "step " + step + " (" + action + ") at " + clock.instant());
            }
        }
    }

    private void add(TestBoard node, BoardModel model, String scope, Random random) {
        Instant at = clock.instant()
                .plusSeconds(
                        random.nextInt(10) == 0
                                ? random.nextInt(301)
                                : -someSeconds(random) * (random.nextInt(8) == 0 ? 10 : 1));
        RankEvent event = new RankEvent(
                Integer.toString(random.nextInt(8)),
                (random.nextInt(9) - 3) / (random.nextBoolean() ? 1.0 : 10.0),
                at,
                scope);
        model.add(event);
        scoped(node, scope).add(event.id(), event.points(), at);
    }

    private static long someSeconds(Random random) {
        return random.nextInt(SECONDS[random.nextInt(SECONDS.length)]);
    }

    private static Board scoped(TestBoard node, String scope) {
        return scope == null ? node.board : node.board.scope(scope);
    }

    private void check(Board board, BoardModel model, String scope, Score score, String when) {
        for (String window : EXACT) {
            assertThat(TestBoard.lines(board.window(window).top(99)))
                    .as("%s of %s, %s", window, scope, when)
                    .isEqualTo(model.lines(scope, window, clock.instant()));
        }
        if (score == Score.SUM) {
            Map<String, Double> off = model.decayed(scope, Duration.ofHours(6), clock.instant());
            board.window("decay-6h").top(99).forEach(entry -> off.merge(entry.id(), -entry.score(), Double::sum));
            assertThat(off.values()).as("decay of %s, %s", scope, when).allMatch(error -> Math.abs(error) < 1e-5);
        }
    }
}
