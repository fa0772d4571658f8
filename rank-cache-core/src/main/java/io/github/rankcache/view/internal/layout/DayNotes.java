package io.github.rankcache.view.internal.layout;

import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.util.StringUtils;

/**
 * Says on which days an id's unsynced amount was recorded, as days since 1970 and amounts: {@code "19783:5 19784:-2"}.
 * A node without {@code daily-table} writes no notes, so a note may cover only part of the amount.
 */
final class DayNotes {

    private DayNotes() {}

    /** Returns the days of an amount. What a note has beyond that was synced without days, the oldest first. */
    static Map<LocalDate, Long> parse(String note, long amount) {
        Map<LocalDate, Long> days = new TreeMap<>();
        long surplus = -amount;
        for (String part : StringUtils.tokenizeToStringArray(note, " ")) {
            int colon = part.indexOf(':');
            long ofDay = Long.parseLong(part, colon + 1, part.length(), 10);
            days.put(LocalDate.ofEpochDay(Long.parseLong(part, 0, colon, 10)), ofDay);
            surplus += ofDay;
        }
        for (Map.Entry<LocalDate, Long> day : days.entrySet()) {
            long synced = Math.max(0, Math.min(surplus, day.getValue()));
            day.setValue(day.getValue() - synced);
            surplus -= synced;
        }
        days.values().removeIf(ofDay -> ofDay == 0);
        return days;
    }
}
