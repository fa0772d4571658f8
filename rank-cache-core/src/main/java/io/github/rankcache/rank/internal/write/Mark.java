package io.github.rankcache.rank.internal.write;

import java.util.Locale;

/** Why an id is hidden. */
public enum Mark {
    SHOWN,
    /** The board's {@code details} have no row for it. */
    NO_ROW,
    /** A call hid it. If the board has a {@code hidden-query}, that has the last word. */
    HIDE,
    /** A call hid it under release 0.2.0, and so it stays hidden even if the query does not give it. */
    CALL,
    /** The {@code hidden-query} gave it, and so decides when it is shown again. */
    QUERY;

    /** Reads the first word, since format 2 has more. */
    public static Mark parse(String text) {
        return valueOf(text.split(" ", -1)[0].replace('-', '_').toUpperCase(Locale.ROOT));
    }

    String text() {
        return name().replace('_', '-').toLowerCase(Locale.ROOT);
    }
}
