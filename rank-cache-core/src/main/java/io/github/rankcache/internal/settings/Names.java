package io.github.rankcache.internal.settings;

import cn.hutool.core.text.CharSequenceUtil;
import io.github.rankcache.internal.support.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of boards, counters and caches. Two that differ only by dashes are the same name. */
public final class Names<T> {
    private static final Pattern VALID = Pattern.compile("[a-z][a-z0-9-]*");

    private final String kind;
    private final Map<String, T> byName;
    private final Map<String, T> byCanonical = new HashMap<>();

    /** Indexes things of one {@code kind}, such as "board", by name. */
    public Names(String kind, Map<String, T> byName) {
        this.kind = kind;
        this.byName = Collections.unmodifiableMap(new LinkedHashMap<>(byName));
        byName.forEach((name, value) -> byCanonical.put(canonical(name), value));
    }

    /**
     * The spelling to compare and to use in our own keys, so that YAML and environment variables reach the same data.
     */
    public static String canonical(String name) {
        return name.replace("-", "");
    }

    public static boolean isValid(String name) {
        return VALID.matcher(name).matches();
    }

    public static String requireValid(String property, String name) {
        if (!isValid(name)) {
            String better = CharSequenceUtil.toSymbolCase(name, '-')
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^a-z0-9]+", "-");
            throw new InvalidSettingException(
                    property,
                    Text.quote(name) + " is not a valid name.",
                    "Start with a lower-case letter, and use only lower-case letters, digits and dashes"
                            + (isValid(better) ? ": " + better + "." : "."));
        }
        return name;
    }

    /** Returns the thing of that name, or throws an {@link IllegalArgumentException} that lists the known names. */
    public T get(String name) {
        T found = find(name);
        if (found == null) {
            throw new IllegalArgumentException("There is no " + kind + " named " + Text.quote(name) + ". "
                    + (byName.isEmpty() ? "None is defined." : "Known: " + String.join(", ", byName.keySet()) + "."));
        }
        return found;
    }

    public @Nullable T find(@Nullable String name) {
        T exact = byName.get(name);
        return exact != null || name == null ? exact : byCanonical.get(canonical(name));
    }

    public Set<String> names() {
        return byName.keySet();
    }

    public Collection<T> values() {
        return byName.values();
    }
}
