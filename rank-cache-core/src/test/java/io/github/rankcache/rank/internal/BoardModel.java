package io.github.rankcache.rank.internal;

import io.github.rankcache.rank.RankEvent;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A board as a plain list of events, with each window worked out from calendar arithmetic at every read. */
final class BoardModel {
    final List<RankEvent> events = new CopyOnWriteArrayList<>();

    private final ZoneId zone;
    private final Score score;
    private final boolean rollUp;
    private final List<RankEvent> counted = new ArrayList<>();

    BoardModel(ZoneId zone, Score score, boolean rollUp) {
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
        counted.removeIf(event ->
                event.id().equals(id) && (Objects.equals(event.scope(), scope) || (rollUp && event.scope() == null)));
    }

    void clear(String scope) {
        counted.removeIf(event -> Objects.equals(event.scope(), scope));
    }

    void rebuild() {
        counted.clear();
        events.forEach(this::count);
    }

    List<String> lines(String scope, String window, Instant now) {
        Map<String, BigDecimal> scores = new TreeMap<>();
        for (RankEvent event : counted) {
            if (Objects.equals(event.scope(), scope) && holds(window, event.at(), now)) {
                scores.merge(
                        event.id(),
                        BigDecimal.valueOf(event.points()),
                        score == Score.SUM
                                ? BigDecimal::add
                                : score == Score.HIGHEST ? BigDecimal::max : BigDecimal::min);
            }
        }
        scores.values().removeIf(value -> score == Score.SUM && value.signum() == 0);
        Comparator<BigDecimal> best = score == Score.LOWEST ? Comparator.naturalOrder() : Comparator.reverseOrder();
        return scores.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(best))
                .map(entry -> (scores.values().stream()
                                        .filter(other -> best.compare(other, entry.getValue()) < 0)
                                        .count()
                                + 1)
                        + ":" + entry.getKey() + "="
                        + entry.getValue().stripTrailingZeros().toPlainString())
                .toList();
    }

    Map<String, Double> decayed(String scope, Duration halfLife, Instant now) {
        return counted.stream()
                .filter(event -> Objects.equals(event.scope(), scope))
                .collect(Collectors.groupingBy(
                        RankEvent::id,
                        Collectors.summingDouble(event -> event.points()
                                * Math.pow(
                                        0.5,
                                        Duration.between(event.at(), now).toSeconds()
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
            case "week" -> monday(day).equals(monday(today));
            case "last-week" -> monday(day).equals(monday(today).minusDays(7));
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

    private static LocalDate monday(LocalDate day) {
        return day.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY));
    }
}
