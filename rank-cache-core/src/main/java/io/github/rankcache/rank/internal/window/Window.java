package io.github.rankcache.rank.internal.window;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A stretch of time that a board ranks over. Its span changes in steps, and each step is a rollover. */
public sealed interface Window {
    int MAX_BUCKETS = 400;
    Pattern COUNTED = Pattern.compile("(decay)?(\\d{1,9})([mhd])");

    String name();

    /** Returns its name in Redis. A week that does not begin on Monday is a window of its own there: week@sunday. */
    default String storedName() {
        return this instanceof Calendar calendar && calendar.firstDay() != DayOfWeek.MONDAY
                ? name() + "@" + calendar.firstDay().name().toLowerCase(Locale.ROOT)
                : name();
    }

    /** Returns this window with weeks that begin on that day. Other windows stay as they are. */
    default Window withFirstDayOfWeek(DayOfWeek day) {
        return this instanceof Calendar week && week.period() == ChronoUnit.WEEKS
                ? new Calendar(week.name(), week.period(), week.back(), day)
                : this;
    }

    static Window fromStoredName(String text) {
        String[] parts = text.split("@", -1);
        Window window = parse(parts[0]).orElseThrow();
        return parts.length == 1
                ? window
                : window.withFirstDayOfWeek(DayOfWeek.valueOf(parts[1].toUpperCase(Locale.ROOT)));
    }

    /** Returns the span that it has at an epoch second. */
    Span span(long now, ZoneId zone);

    /** Returns the epoch second of its next rollover. */
    long nextRollover(long now, ZoneId zone);

    /** Returns how the scripts treat it: buckets, decay or all. */
    default String kind() {
        return this instanceof Bucketed ? "buckets" : this instanceof Decay ? "decay" : "all";
    }

    /** Returns when to roll a span over even if nobody reads it, as a Redis score. Only decay needs that. */
    default String overdueScore(Span span) {
        return this instanceof Decay decay ? Long.toString(decay.overdue(span)) : "+inf";
    }

    /** Returns the oldest epoch second that counts for it now. */
    default long oldest(long now, ZoneId zone) {
        return this instanceof Decay decay
                ? now - decay.horizon()
                : span(now, zone).from();
    }

    /** Returns the most days that it can touch, today included; 0 for {@code all}. */
    default long days() {
        long seconds = this instanceof Bucketed bucketed
                ? (bucketed.reach() - 1) * bucketed.unit().seconds
                : this instanceof Decay decay ? decay.horizon() : 0;
        return this instanceof All ? 0 : 1 - Math.floorDiv(-seconds, BucketUnit.DAY.seconds);
    }

    /** Tells whether it matters at what time of its day an event happened. */
    default boolean needsTimeOfDay() {
        return this instanceof Decay || (this instanceof Bucketed bucketed && bucketed.unit() != BucketUnit.DAY);
    }

    /** Reads a window's name, in any letter case. */
    static Optional<Window> parse(String text) {
        String bare = text.toLowerCase(Locale.ROOT).replaceAll("(?<=[a-z])[-_]|\\s", "");
        Matcher counted = COUNTED.matcher(bare);
        if (counted.matches()) {
            int count = Integer.parseInt(counted.group(2));
            BucketUnit unit = BucketUnit.of(counted.group(3).charAt(0));
            if (counted.group(1) != null) {
                return count > 0 && count <= 100_000
                        ? Optional.of(new Decay("decay-" + count + unit.letter, count * unit.seconds))
                        : Optional.empty();
            }
            return count > 0 && count <= MAX_BUCKETS ? Optional.of(new Rolling(unit, count)) : Optional.empty();
        }
        return Optional.ofNullable(
                switch (bare) {
                    case "all" -> new All();
                    case "day" -> new Calendar("day", ChronoUnit.DAYS, 0);
                    case "week" -> new Calendar("week", ChronoUnit.WEEKS, 0);
                    case "month" -> new Calendar("month", ChronoUnit.MONTHS, 0);
                    case "yesterday" -> new Calendar("yesterday", ChronoUnit.DAYS, 1);
                    case "lastweek" -> new Calendar("last-week", ChronoUnit.WEEKS, 1);
                    case "lastmonth" -> new Calendar("last-month", ChronoUnit.MONTHS, 1);
                    default -> null;
                });
    }

    /** A window that is the union of whole buckets. */
    sealed interface Bucketed extends Window {
        BucketUnit unit();

        /** Returns the most buckets that it looks back over, the current one included. */
        int reach();
    }

    /** The current bucket and those before it. */
    record Rolling(BucketUnit unit, int reach) implements Bucketed {
        @Override
        public String name() {
            return Integer.toString(reach) + unit.letter;
        }

        @Override
        public Span span(long now, ZoneId zone) {
            long end = unit.index(now, zone) + 1;
            return new Span(unit.start(end - reach, zone), unit.start(end, zone));
        }

        @Override
        public long nextRollover(long now, ZoneId zone) {
            return span(now, zone).to();
        }
    }

    /** The current day, week or month, or the one before it. */
    record Calendar(String name, ChronoUnit period, int back, DayOfWeek firstDay) implements Bucketed {
        Calendar(String name, ChronoUnit period, int back) {
            this(name, period, back, DayOfWeek.MONDAY);
        }

        @Override
        public BucketUnit unit() {
            return BucketUnit.DAY;
        }

        @Override
        public int reach() {
            return (back + 1)
                    * (period == ChronoUnit.MONTHS
                            ? 31
                            : (int) period.getDuration().toDays());
        }

        @Override
        public Span span(long now, ZoneId zone) {
            return new Span(start(now, zone, -back), start(now, zone, 1 - back));
        }

        @Override
        public long nextRollover(long now, ZoneId zone) {
            return start(now, zone, 1);
        }

        private long start(long now, ZoneId zone, int periodsAhead) {
            LocalDate today = LocalDate.ofEpochDay(BucketUnit.DAY.index(now, zone));
            LocalDate first = switch (period) {
                case WEEKS -> today.with(TemporalAdjusters.previousOrSame(firstDay));
                case MONTHS -> today.withDayOfMonth(1);
                default -> today;
            };
            return BucketUnit.DAY.start(first.plus(periodsAhead, period).toEpochDay(), zone);
        }
    }

    /** Every event. It never rolls over. */
    record All() implements Window {
        @Override
        public String name() {
            return "all";
        }

        @Override
        public Span span(long now, ZoneId zone) {
            return new Span(0, 0);
        }

        @Override
        public long nextRollover(long now, ZoneId zone) {
            return Long.MAX_VALUE;
        }
    }

    /**
     * Every event, with points that halve as they age. Stored values are what the points were worth at the start of the
     * span, so newer events weigh more and nothing has to be rewritten as time passes. A rollover moves that start,
     * which keeps the weights finite, and drops what has faded.
     */
    record Decay(String name, long halfLife) implements Window {
        private static final int HALF_LIVES_A_SPAN = 8;

        @Override
        public Span span(long now, ZoneId zone) {
            long length = HALF_LIVES_A_SPAN * halfLife;
            long from = now - Math.floorMod(now, length);
            return new Span(from, from + length);
        }

        @Override
        public long nextRollover(long now, ZoneId zone) {
            return span(now, zone).to();
        }

        /** Returns what a point is worth after so many seconds. */
        public double fade(long seconds) {
            return Math.pow(2, -seconds / (double) halfLife);
        }

        /** Returns when a scope that nobody reads is rolled over all the same. */
        public long overdue(Span span) {
            return span.from() + 4 * HALF_LIVES_A_SPAN * halfLife;
        }

        /** Returns the age at which even a million points have faded away. */
        public long horizon() {
            return 41 * halfLife;
        }
    }
}
