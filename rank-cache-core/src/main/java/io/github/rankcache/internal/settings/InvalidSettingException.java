package io.github.rankcache.internal.settings;

import io.github.rankcache.internal.support.Text;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A setting that cannot work. It stops start-up, naming the property, its value and the fix. */
public final class InvalidSettingException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String description;
    private final String fix;

    /**
     * Describes one wrong setting.
     *
     * @param property its full name, such as {@code rankcache.boards.hot-posts.windows}
     * @param problem what is wrong, with the value: {@code "7days" is not a window.}
     * @param fix what to write instead
     */
    public InvalidSettingException(String property, String problem, String fix) {
        this(property + ": " + problem, fix);
    }

    private InvalidSettingException(String description, String fix) {
        super(description + "\n" + fix);
        this.description = description;
        this.fix = fix;
    }

    /** Returns a copy that also names the file and line, or the variable. */
    public InvalidSettingException setIn(@Nullable Object origin) {
        return new InvalidSettingException(description + "\nIt is set in " + origin + ".", fix);
    }

    public static Duration requirePositive(String property, Duration value) {
        if (value.compareTo(Duration.ofMillis(1)) < 0 || value.compareTo(Duration.ofDays(36_500)) > 0) {
            throw new InvalidSettingException(
                    property, value + " is out of range.", "Use a duration from 1ms to 100 years, such as 10s.");
        }
        return value;
    }

    /** Refuses a property that is set although {@code needed} is not. */
    public static void refuseWithout(String needed, String property, @Nullable Object value) {
        if (value != null) {
            throw new InvalidSettingException(
                    property,
                    Text.quote(value) + " has no effect without " + needed + ".",
                    "Set " + needed + " too, or remove it.");
        }
    }

    /** Looks up what a property names, and blames the property if there is no such thing. */
    public static <T> T lookUp(String property, String fix, Supplier<T> lookUp) {
        try {
            return lookUp.get();
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingException(property, String.valueOf(e.getMessage()), fix);
        }
    }

    public String description() {
        return description;
    }

    public String fix() {
        return fix;
    }
}
