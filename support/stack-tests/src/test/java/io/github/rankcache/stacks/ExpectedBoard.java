package io.github.rankcache.stacks;

import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MINUTES;
import static java.time.temporal.TemporalAdjusters.previousOrSame;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankEvent;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Works out a board of a {@link DumpedSite} from its events, by the rules in the manual. */
record ExpectedBoard(Map<String, String> settings, String name, Instant now) {

    private static final String DECAY = "decay-6h";

    List<String> windows() {
        return List.of(setting("windows", "7d").split(", "));
    }

    List<RankEntry> entries(List<RankEvent> events, String scope, String window) {
        boolean allScopes = scope.isEmpty() && setting("roll-up", "false").equals("true");
        boolean firstWins = setting("ties", "shared").equals("first");
        Comparator<RankEvent> order = bestFirst();
        List<RankEvent> scores = events.stream()
                .filter(event -> (allScopes || scope.equals(event.scope())) && holds(window, event.at()))
                .collect(groupingBy(RankEvent::id))
                .values()
                .stream()
                .map(own -> score(own, window))
                .filter(score -> score.points() != 0)
                .sorted((firstWins ? order.thenComparing(RankEvent::at) : order).thenComparing(RankEvent::id))
                .toList();
        List<RankEntry> entries = new ArrayList<>();
        for (RankEvent score : scores) {
            long ahead = firstWins
                    ? entries.size()
                    : scores.stream()
                            .filter(other -> order.compare(other, score) < 0)
                            .count();
            entries.add(new RankEntry(ahead + 1, score.id(), score.points(), Map.of()));
        }
        return entries;
    }

    /** Returns one id's score, with the time that breaks a tie. */
    private RankEvent score(List<RankEvent> events, String window) {
        return switch (setting("score", "sum")) {
            case "highest", "lowest" -> Collections.min(events, bestFirst().thenComparing(RankEvent::at));
            case "latest" -> Collections.max(events, comparing(RankEvent::at).thenComparing(RankEvent::points));
            default ->
                RankEvent.of(
                        events.get(0).id(),
                        events.stream()
                                .mapToDouble(event -> event.points() * (window.equals(DECAY) ? fade(event) : 1))
                                .sum(),
                        events.stream()
                                .filter(event -> event.points() > 0)
                                .map(RankEvent::at)
                                .reduce(Instant.EPOCH, (one, other) -> one.isAfter(other) ? one : other));
        };
    }

    private double fade(RankEvent event) {
        return Math.pow(0.5, Duration.between(event.at(), now).toSeconds() / (6 * 3600.0));
    }

    private Comparator<RankEvent> bestFirst() {
        Comparator<RankEvent> ascending = comparingDouble(RankEvent::points);
        return setting("score", "sum").equals("lowest") ? ascending : ascending.reversed();
    }

    private boolean holds(String window, Instant at) {
        ZoneId zone = ZoneId.of(settings.get("zone"));
        LocalDate day = LocalDate.ofInstant(at, zone);
        LocalDate today = LocalDate.ofInstant(now, zone);
        return switch (window) {
            case "15m" -> !at.isBefore(now.truncatedTo(MINUTES).minus(14, MINUTES));
            case "24h" -> !at.isBefore(now.truncatedTo(HOURS).minus(23, HOURS));
            case "2d" -> day.isAfter(today.minusDays(2));
            case "7d" -> day.isAfter(today.minusDays(7));
            case "day" -> day.equals(today);
            case "yesterday" -> day.equals(today.minusDays(1));
            case "week" -> week(day).equals(week(today));
            case "last-week" -> week(day).equals(week(today).minusWeeks(1));
            case "month" -> day.withDayOfMonth(1).equals(today.withDayOfMonth(1));
            case "last-month" ->
                day.withDayOfMonth(1).equals(today.withDayOfMonth(1).minusMonths(1));
            case "all", DECAY -> true;
            default -> throw new IllegalArgumentException(window);
        };
    }

    private LocalDate week(LocalDate day) {
        String first = settings.getOrDefault("first-day-of-week", "monday");
        return day.with(previousOrSame(DayOfWeek.valueOf(first.toUpperCase(Locale.ROOT))));
    }

    private String setting(String property, String otherwise) {
        return settings.getOrDefault("boards." + name + "." + property, otherwise);
    }
}
