package io.github.rankcache.autoconfigure.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Schedule;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.PropertyResolver;

/** Turns the settings of one property into its value. A blank is null, as if the property were not set. */
final class Values {
    private static final String QUOTE = "In YAML, put the whole value in quotes: a # after a space starts a comment.";

    private final PropertyResolver placeholders;

    Values(PropertyResolver placeholders) {
        this.placeholders = placeholders;
    }

    /** Reads the value from the first source that has one. The settings are in order of precedence. */
    @Nullable
    Object read(String property, Class<?> type, @Nullable Literal literal, List<Setting> settings) {
        if (settings.isEmpty()) {
            return null;
        }
        List<Setting> winning = settings.stream()
                .filter(setting -> setting.source() == settings.get(0).source())
                .sorted(Comparator.comparingInt(Values::position))
                .toList();
        requireNoClash(property, winning);
        if (type == List.class) {
            return list(property, literal != null, winning);
        }
        Setting setting = winning.get(0);
        String text = text(property, setting, type == String.class);
        if (literal != null) {
            return literal(property, text, literal, setting);
        }
        return text.isBlank() ? null : convert(property, text.strip(), type, setting);
    }

    private static int position(Setting setting) {
        return setting.path().isEmpty()
                ? -1
                : requireNonNull(Setting.index(setting.path().get(0)));
    }

    private static void requireNoClash(String property, List<Setting> settings) {
        for (int i = 1; i < settings.size(); i++) {
            Setting one = settings.get(i - 1);
            Setting other = settings.get(i);
            boolean samePlace = position(one) == position(other);
            if (samePlace ? !one.text().equals(other.text()) : position(one) < 0) {
                throw other.invalid(
                        property,
                        "It is spelt in two ways, as " + Names.quote(one.text()) + " and as "
                                + Names.quote(other.text()) + ".",
                        "Remove one of them.");
            }
        }
    }

    private String text(String property, Setting setting, boolean mustBeText) {
        if (mustBeText
                && !(setting.value() instanceof CharSequence)
                && !setting.text().isEmpty()) {
            // What was typed is lost: 12:30 arrives as 750, 010 as 8, and off as false.
            throw setting.invalid(
                    property,
                    "YAML read the value as " + setting.text() + ", which is not text.",
                    "Give a duration a unit (30m), write none for no value, and put any other text in quotes.");
        }
        try {
            return placeholders.resolveRequiredPlaceholders(setting.text());
        } catch (IllegalArgumentException e) {
            throw setting.invalid(
                    property,
                    Names.quote(setting.text()) + " has a placeholder without a value.",
                    "Define it, or give it a default: ${NAME:default}.");
        }
    }

    private @Nullable List<String> list(String property, boolean literal, List<Setting> settings) {
        List<String> elements = new ArrayList<>();
        for (Setting setting : settings) {
            String text = text(property, setting, true);
            for (String element : text.split(",", -1)) {
                if (!element.isBlank()) {
                    elements.add(element.strip());
                } else if (literal) {
                    throw setting.invalid(property, Names.quote(text) + " has a blank element.", QUOTE);
                }
            }
        }
        return elements.isEmpty() ? null : List.copyOf(elements);
    }

    private static String literal(String property, String text, Literal literal, Setting setting) {
        if (text.isBlank() && !literal.mayBeEmpty()) {
            throw setting.invalid(property, Names.quote(text) + " is blank.", "Give it a value or remove it. " + QUOTE);
        }
        if (!text.isBlank() && !text.equals(text.strip())) {
            throw setting.invalid(
                    property,
                    Names.quote(text) + " starts or ends with a space, which would go into every key.",
                    "Remove the space.");
        }
        return text;
    }

    private static @Nullable Object convert(String property, String text, Class<?> type, Setting setting) {
        if (type == Duration.class) {
            try {
                return Schedule.duration(property, text);
            } catch (InvalidSettingException e) {
                throw setting.invalid(property, e.description().substring(property.length() + 2), e.fix());
            }
        }
        if (type == ZoneId.class) {
            return zone(property, text, setting);
        }
        try {
            return ApplicationConversionService.getSharedInstance().convert(text, type);
        } catch (ConversionException e) {
            String value = Names.quote(text);
            if (type.isEnum()) {
                String choices = Stream.of(type.getEnumConstants())
                        .map(choice -> choice.toString().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(", "));
                throw setting.invalid(property, value + " is not one of its values.", "Use one of: " + choices + ".");
            }
            if (type == Boolean.class) {
                throw setting.invalid(property, value + " is neither true nor false.", "Use true or false.");
            }
            throw type == Integer.class
                    ? setting.invalid(
                            property, value + " is not a whole number up to 2147483647.", "Use digits only: 10000.")
                    : setting.invalid(property, value + " is not a number.", "Use digits and a dot: 1 or 0.5.");
        }
    }

    private static ZoneId zone(String property, String text, Setting setting) {
        String fix = "Use a region such as Asia/Shanghai, UTC, or an offset in quotes such as \"+08:00\".";
        if (setting.value() instanceof Number) {
            throw setting.invalid(property, "YAML read the value as the number " + text + ".", fix);
        }
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(text::equalsIgnoreCase)
                    .findAny()
                    .orElse(text));
        } catch (DateTimeException e) {
            throw setting.invalid(property, Names.quote(text) + " is not a time zone.", fix);
        }
    }
}
