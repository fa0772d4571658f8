package io.github.rankcache.cache.internal.codec.naming;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Compares field names without regard to letter case and underscores. */
public final class Fields {
    /** More than any table has columns. It limits the memory used when the keys of a map are data. */
    private static final int REMEMBERED = 2000;

    private static final Pattern WORD_EDGE =
            Pattern.compile("[-.]|(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");

    private Fields() {}

    /** Also drops what the kebab-case and dotted naming strategies put between words. */
    public static String loose(String name) {
        return name.replace("_", "").replace("-", "").replace(".", "").toLowerCase(Locale.ROOT);
    }

    public static boolean same(String one, String other) {
        return loose(one).equals(loose(other));
    }

    /** Returns the name that is spelled the same, or else the first that is loosely equal. */
    public static Optional<String> find(Collection<String> names, String wanted) {
        if (names.contains(wanted)) {
            return Optional.of(wanted);
        }
        String loose = loose(wanted);
        return names.stream().filter(name -> loose(name).equals(loose)).findFirst();
    }

    /**
     * Returns a test for names that fit any of the patterns, in which {@code *} and {@code #} stand for any text. An
     * underscore beside one stands for the edge of a word, so {@code *_at} fits {@code createdAt}, but not
     * {@code format}.
     */
    public static Function<String, Boolean> matcher(List<String> patterns) {
        Pattern any = Pattern.compile(
                patterns.stream()
                        .map(pattern -> Arrays.stream(pattern.split("[*#]", -1))
                                .map(Fields::regex)
                                .collect(joining(".*")))
                        .collect(joining("|")),
                Pattern.DOTALL);
        return remembering(
                name -> any.matcher(WORD_EDGE.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT))
                        .matches());
    }

    private static String regex(String literal) {
        return loose(literal)
                .codePoints()
                .mapToObj(letter -> Pattern.quote(Character.toString(letter)))
                .collect(joining(
                        "_*", literal.startsWith("_") ? "(^|_+)" : "_*", literal.endsWith("_") ? "(_+|$)" : "_*"));
    }

    /** Tells whether the text of a field may be a JSON object or array. */
    public static boolean looksNested(String text) {
        return text.startsWith("{") || text.startsWith("[");
    }

    /** Caches the results of a function of a name, since every row has the same few names. */
    public static <V> Function<String, V> remembering(Function<String, V> function) {
        Map<String, V> known = new ConcurrentHashMap<>();
        return name -> {
            V value = known.get(name);
            if (value == null) {
                value = function.apply(name);
                if (known.size() < REMEMBERED) {
                    known.put(name, value);
                }
            }
            return value;
        };
    }
}
