package io.github.rankcache.rank.internal;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.rank.internal.definition.Score;
import io.github.rankcache.rank.internal.definition.Ties;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A board as a plain list of events, with each window worked out from calendar arithmetic at every read. */
final class BoardModel {
    final List<RankEvent> events = new CopyOnWriteArrayList<>();

    final Set<String> hidden = new HashSet<>();
    private final ZoneId zone;
    private final DayOfWeek firstDay;
    private final Ties ties;
    private final Score score;
    private final boolean rollUp;

    private final List<RankEvent> counted = new ArrayList<>();

    BoardModel(ZoneId zone, DayOfWeek firstDay, Score score, Ties ties, boolean rollUp) {
        this.firstDay = firstDay;
        this.ties = ties;
        this.zone = zone;
        this.score = score;
        this.rollUp = rollUp;
    }

    void add(RankEvent event) {
        events.add(event);
        count(event);
    }

    private void count(RankEvent event) {
        counted.add(event);
        if (rollUp && event.scope() != null) {
            counted.add(new RankEvent(event.id(), event.points(), event.at(), null));
        }
    }

    void remove(String scope, String id) {
        Predicate<RankEvent> removed = event -> event.id().equals(id) && Objects.equals(event.scope(), scope);
        if (rollUp && scope != null && score == Score.SUM) {
            counted.stream()
                    .filter(removed)
                    .toList()
                    .forEach(event -> counted.remove(new RankEvent(id, event.points(), event.at(), null)));
        }
        counted.removeIf(removed);
    }

    void clear(String scope) {
        counted.removeIf(event -> Objects.equals(event.scope(), scope));
    }

    void rebuild() {
        counted.clear();
        events.forEach(this::count);
    }

    /** Returns the entries of a window, best first. */
    List<RankEntry> entries(String scope, String window, Instant now) {
        Comparator<Scored> byScore = Comparator.comparing(
                Scored::score, score == Score.LOWEST ? Comparator.naturalOrder() : Comparator.reverseOrder());
        Comparator<Scored> byRank = ties == Ties.SHARED
                ? byScore
                : byScore.thenComparing(Scored::reached).thenComparing(Scored::id);
        List<Scored> ids = visible(scope)
                .filter(event -> holds(window, event.at(), now))
                .collect(Collectors.groupingBy(RankEvent::id))
                .values()
                .stream()
                .map(this::scored)
                .filter(id -> score != Score.SUM || id.score().signum() != 0)
                .sorted(byRank.thenComparing(Scored::id))
                .toList();
        return ids.stream()
                .map(id -> new RankEntry(
                        ids.stream()
                                        .filter(other -> byRank.compare(other, id) < 0)
                                        .count()
                                + 1,
                        id.id(),
                        id.score().doubleValue(),
                        Map.of()))
                .toList();
    }

    private record Scored(String id, BigDecimal score, Instant reached) {}

    private Scored scored(List<RankEvent> ofOneId) {
        String id = ofOneId.get(0).id();
        Comparator<RankEvent> byPoints = Comparator.comparingDouble(RankEvent::points);
        Comparator<RankEvent> byTime = Comparator.comparing(RankEvent::at);
        if (score == Score.SUM) {
            return new Scored(
                    id,
                    ofOneId.stream()
                            .map(event -> BigDecimal.valueOf(event.points()))
                            .reduce(BigDecimal.ZERO, BigDecimal::add),
                    ofOneId.stream()
                            .filter(event -> event.points() > 0)
                            .max(byTime)
                            .map(RankEvent::at)
                            .orElse(Instant.EPOCH));
        }
        RankEvent deciding = score == Score.LATEST
                ? Collections.max(ofOneId, byTime.thenComparing(byPoints))
                : Collections.min(
                        ofOneId, (score == Score.LOWEST ? byPoints : byPoints.reversed()).thenComparing(byTime));
        return new Scored(id, BigDecimal.valueOf(deciding.points()), deciding.at());
    }

    private Stream<RankEvent> visible(String scope) {
        return counted.stream().filter(event -> Objects.equals(event.scope(), scope) && !hidden.contains(event.id()));
    }

    Map<String, Double> decayed(String scope, Duration halfLife, Instant now) {
        return visible(scope)
                .collect(Collectors.groupingBy(
                        RankEvent::id,
                        Collectors.summingDouble(event -> event.points()
                                * Math.pow(
                                        0.5,
                                        (now.getEpochSecond() - event.at().getEpochSecond())
                                                / (double) halfLife.toSeconds()))));
    }

    private boolean holds(String window, Instant at, Instant now) {
        LocalDate day = LocalDate.ofInstant(at, zone);
        LocalDate today = LocalDate.ofInstant(now, zone);
        return switch (window) {
            case "all" -> true;
            case "7d" -> !day.isAfter(today) && day.isAfter(today.minusDays(7));
            case "24h" -> isWithin(ChronoUnit.HOURS, 24, at, now);
            case "15m" -> isWithin(ChronoUnit.MINUTES, 15, at, now);
            case "day" -> day.equals(today);
            case "yesterday" -> day.equals(today.minusDays(1));
            case "week" -> weekStart(day).equals(weekStart(today));
            case "last-week" -> weekStart(day).equals(weekStart(today).minusDays(7));
            case "month" -> YearMonth.from(day).equals(YearMonth.from(today));
            case "last-month" ->
                YearMonth.from(day).equals(YearMonth.from(today).minusMonths(1));
            default -> throw new IllegalArgumentException(window);
        };
    }

    private static boolean isWithin(ChronoUnit unit, int count, Instant at, Instant now) {
        long ago = unit.between(at.truncatedTo(unit), now.truncatedTo(unit));
        return ago >= 0 && ago < count;
    }

    private LocalDate weekStart(LocalDate day) {
        return day.with(TemporalAdjusters.previousOrSame(firstDay));
    }
}
