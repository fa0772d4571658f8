package io.github.rankcache.rank.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.Ranking;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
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
        "2, Australia/Lord_Howe, 2026-03-30T00:00:00Z, SUNDAY, SUM, SHARED, false, true",
        "3, America/Santiago, 2026-09-01T00:00:00Z, MONDAY, HIGHEST, SHARED, true, true",
        "6, America/New_York, 2026-10-28T00:00:00Z, SATURDAY, SUM, FIRST, true, true",
        "8, Asia/Kolkata, 2026-12-28T00:00:00Z, SUNDAY, LATEST, FIRST, false, false"
    })
    void everyWindowEqualsTheModel(
            long seed,
            ZoneId zone,
            Instant begin,
            DayOfWeek firstDay,
            Score score,
            Ties ties,
            boolean rollUp,
            boolean hides) {
        boolean decays = score == Score.SUM && ties == Ties.SHARED;
        Random random = new Random(seed);
        settings = settings.toBuilder().zone(zone).build();
        clock.set(begin);
        BoardModel model = new BoardModel(zone, firstDay, score, ties, rollUp);
        BoardBuilder definition = TestBoard.windows(String.join(",", EXACT) + (decays ? ",decay-6h" : ""))
                .score(score)
                .ties(ties)
                .firstDayOfWeek(firstDay)
                .rollUp(rollUp)
                .source((since, until) -> model.events.stream());
        TestBoard[] nodes = {start(definition), start(definition)};

        for (int step = 0; step < STEPS; step++) {
            int which = random.nextInt(2);
            TestBoard node = nodes[which];
            String scope = SCOPES.get(random.nextInt(SCOPES.size()));
            int action = random.nextInt(100);
            if (action >= 45 && action < 53 && rollUp && decays && scope == null) {
                // Once the board itself has been erased, what a scope takes out of it depends on the buckets.
                scope = "a";
            }
            if (action < 45) {
                for (int left = random.nextInt(8); left >= 0; left--) {
                    add(node, model, scope, random);
                }
            } else if (action < 51) {
                String id = Integer.toString(random.nextInt(8));
                scoped(node, scope).remove(id);
                model.remove(scope, id);
                if (rollUp && score == Score.SUM && ties == Ties.FIRST) {
                    // The time of a sum stays that of points which were taken out.
                    node.board.remove(id);
                    model.remove(null, id);
                }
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
            if (hides && step > 20 && random.nextInt(4) == 0) {
                hideOrShow(nodes[which].board, model, Integer.toString(random.nextInt(8)), random.nextInt(3) == 0);
            }
            nodes[which].ranks.flush();
            // The last scope is read only now and then, so that it also falls behind and is swept while idle.
            for (String checked : SCOPES.subList(0, step % 15 == 0 ? 3 : 2)) {
                check(
                        scoped(nodes[1 - which], checked),
                        model,
                        checked,
                        decays,
                        random,
                        "step " + step + " (" + action + ") at " + clock.instant());
            }
        }
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({
        "1, America/New_York, 2026-03-05T00:00:00Z, MONDAY, SUM, SHARED, true, false",
        "10, Europe/Berlin, 2026-03-25T00:00:00Z, MONDAY, SUM, SHARED, true, true",
        "4, Europe/Berlin, 2026-10-20T00:00:00Z, MONDAY, LOWEST, SHARED, false, false",
        "5, America/Havana, 2026-10-28T00:00:00Z, MONDAY, SUM, SHARED, false, false",
        "7, Europe/Berlin, 2026-03-25T00:00:00Z, MONDAY, LATEST, SHARED, true, true",
        "9, America/Santiago, 2026-04-01T00:00:00Z, MONDAY, LOWEST, FIRST, true, true"
    })
    void soDoesItUnderOtherSettings(
            long seed,
            ZoneId zone,
            Instant begin,
            DayOfWeek firstDay,
            Score score,
            Ties ties,
            boolean rollUp,
            boolean hides) {
        everyWindowEqualsTheModel(seed, zone, begin, firstDay, score, ties, rollUp, hides);
    }

    private static void hideOrShow(Board board, BoardModel model, String id, boolean hide) {
        if (hide) {
            board.hide(id);
            model.hidden.add(id);
        } else {
            board.show(id);
            model.hidden.remove(id);
        }
    }

    private void add(TestBoard node, BoardModel model, String scope, Random random) {
        Instant at = clock.instant()
                .plusSeconds(
                        random.nextInt(10) == 0
                                ? random.nextInt(301)
                                : -someSeconds(random) * (random.nextInt(8) == 0 ? 10 : 1))
                .minusMillis(random.nextInt(3));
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

    private void check(Board board, BoardModel model, String scope, boolean decays, Random random, String when) {
        for (String each : EXACT) {
            assertThat(TestBoard.lines(board.window(each).top(99)))
                    .as("%s of %s, %s", each, scope, when)
                    .isEqualTo(TestBoard.lines(model.entries(scope, each, clock.instant())));
        }
        String window = EXACT.get(random.nextInt(EXACT.size()));
        checkOneId(
                board.window(window),
                model.entries(scope, window, clock.instant()),
                Integer.toString(random.nextInt(8)),
                when);
        if (decays) {
            Map<String, Double> off = model.decayed(scope, Duration.ofHours(6), clock.instant());
            board.window("decay-6h").top(99).forEach(entry -> off.merge(entry.id(), -entry.score(), Double::sum));
            assertThat(off.values()).as("decay of %s, %s", scope, when).allMatch(error -> Math.abs(error) < 1e-5);
        }
    }

    private static void checkOneId(Ranking ranking, List<RankEntry> expected, String id, String when) {
        int place = expected.stream().map(RankEntry::id).toList().indexOf(id);
        assertThat(ranking.size()).as(when).isEqualTo(expected.size());
        if (place < 0) {
            assertThat(ranking.find(id)).as(when).isEmpty();
            assertThat(ranking.around(id, 1)).as(when).isEmpty();
            assertThat(ranking.percentile(id)).as(when).isEmpty();
            return;
        }
        RankEntry entry = expected.get(place);
        long worse =
                expected.stream().filter(other -> other.rank() > entry.rank()).count();
        assertThat(ranking.find(id)).as(when).contains(entry);
        assertThat(ranking.around(id, 1))
                .as(when)
                .isEqualTo(expected.subList(Math.max(place - 1, 0), Math.min(place + 2, expected.size())));
        assertThat(ranking.percentile(id)).as(when).hasValue(worse == 0 ? 0 : 100.0 * worse / (expected.size() - 1));
    }
}
