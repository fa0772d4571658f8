package io.github.rankcache.autoconfigure.internal;

import cn.hutool.core.text.CharSequenceUtil;
import io.github.rankcache.autoconfigure.internal.Setting.Kind;
import io.github.rankcache.internal.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Sorts the settings of a map, such as {@code rankcache.boards}, into its entries. Spellings that an environment
 * variable cannot tell apart are one entry, which keeps the spelling of the file.
 */
final class Entries {
    private final String property;
    private final Class<?> valueType;
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    private record Entry(String name, List<Setting> settings) {}

    Entries(String property, Class<?> valueType) {
        this.property = property;
        this.valueType = valueType;
    }

    /** Returns each entry's settings by name, in the order of the files. */
    Map<String, List<Setting>> group(List<Setting> settings, Consumer<Setting> unknown) {
        settings.stream()
                .sorted(Comparator.comparing(Setting::kind).thenComparing(Setting::source, Comparator.reverseOrder()))
                .forEach(setting -> add(setting, unknown));
        Map<String, List<Setting>> byName = new LinkedHashMap<>();
        for (Entry entry : entries.values()) {
            entry.settings().sort(Comparator.comparingInt(Setting::source));
            byName.put(entry.name(), entry.settings());
        }
        return byName;
    }

    private void add(Setting setting, Consumer<Setting> unknown) {
        int words = valueType.isRecord() ? wordsInName(setting) : setting.path().size();
        if (words == 0) {
            unknown.accept(setting);
            return;
        }
        String name = name(setting, words);
        // Text is held under ids from a table, which may be anything. All other keys name something of ours.
        if (valueType != String.class) {
            check(name, setting);
        }
        entries.computeIfAbsent(canonical(name), key -> new Entry(name, new ArrayList<>()))
                .settings()
                .add(setting.skip(words));
    }

    /** Returns 0 if the key leads to no property, and is not one that must be refused. */
    private int wordsInName(Setting setting) {
        Shape shape = new Shape(valueType);
        List<Integer> splits = IntStream.range(1, setting.path().size())
                .filter(words -> shape.match(setting.skip(words)).isPresent())
                .boxed()
                .toList();
        if (splits.isEmpty()) {
            boolean bareName = setting.path().size() == 1 && setting.text().isBlank();
            return setting.kind() == Kind.FILE || bareName ? 1 : 0;
        }
        if (setting.kind() != Kind.VARIABLE) {
            // local.ttl is more likely a wrong local-ttl than the ttl of a name with a dot.
            boolean misspelt = !splits.contains(1)
                    && shape.match(setting.withPath(
                                    List.of(String.join("", setting.skip(1).path()))))
                            .isPresent();
            return misspelt ? 1 : splits.get(0);
        }
        // POST_LOCAL_TTL is the local-ttl of post, unless a file has post-local and no post.
        return splits.stream()
                .filter(words -> entries.containsKey(canonical(name(setting, words))))
                .findFirst()
                .orElse(splits.get(0));
    }

    private static String name(Setting setting, int words) {
        return setting.path().subList(0, words).stream()
                .map(Setting::unbracketed)
                .collect(Collectors.joining(setting.kind() == Kind.VARIABLE ? "-" : "."));
    }

    private static String canonical(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
    }

    private void check(String name, Setting setting) {
        if (setting.path().get(0).matches("\\[(true|false)]")) {
            throw setting.invalid(
                    property, "YAML read a name such as on, off, yes or no as " + name + ".", "Put it in quotes.");
        }
        if (setting.path().get(0).matches("\\[\\d+]")) {
            throw setting.invalid(
                    property,
                    "It is a list, or a name is a number.",
                    "Make each name a key, with no dash before it, and start it with a letter.");
        }
        if (!Names.isValid(name)) {
            String better = CharSequenceUtil.toSymbolCase(name, '-')
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^a-z0-9]+", "-");
            throw setting.invalid(
                    property,
                    Names.quote(name) + " is not a valid name.",
                    "Start with a lower-case letter, and use only lower-case letters, digits and dashes"
                            + (Names.isValid(better) ? ": " + better + "." : "."));
        }
    }
}
