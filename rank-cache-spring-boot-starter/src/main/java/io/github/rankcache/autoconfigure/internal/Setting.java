package io.github.rankcache.autoconfigure.internal;

import io.github.rankcache.internal.InvalidSettingException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key and value, as a property source has it.
 *
 * @param path the words of the key that are still to be matched, as they were typed
 * @param source the rank of its source; the lowest wins
 * @param origin where it was written, for messages
 */
record Setting(List<String> path, Object value, int source, Kind kind, String origin) {
    enum Kind {
        /** A file, the command line, or anything else that is written for this application alone. */
        FILE,
        SYSTEM_PROPERTY,
        /** Its words are in lower case, and an underscore may stand for a dot or for a dash. */
        VARIABLE
    }

    Setting skip(int words) {
        return withPath(path.subList(words, path.size()));
    }

    Setting withPath(List<String> other) {
        return new Setting(other, value, source, kind, origin);
    }

    /** Returns the value as text. An empty YAML list or map is blank. */
    String text() {
        boolean empty = (value instanceof Map<?, ?> map && map.isEmpty())
                || (value instanceof Collection<?> list && list.isEmpty());
        return empty ? "" : value.toString();
    }

    InvalidSettingException invalid(String property, String problem, String fix) {
        return new InvalidSettingException(property, problem + "\nIt is set in " + origin + ".", fix);
    }

    /** Returns the number in a word such as {@code [2]}, or {@code 2} in a variable. */
    static @Nullable Integer index(String word) {
        return word.matches("\\[?\\d{1,9}]?") ? Integer.valueOf(unbracketed(word)) : null;
    }

    static String unbracketed(String word) {
        return word.replaceAll("^\\[|]$", "");
    }
}
