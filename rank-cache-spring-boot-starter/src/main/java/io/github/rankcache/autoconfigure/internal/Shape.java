package io.github.rankcache.autoconfigure.internal;

import cn.hutool.core.text.CharSequenceUtil;
import cn.hutool.core.text.TextSimilarity;
import io.github.rankcache.autoconfigure.internal.Setting.Kind;
import java.lang.reflect.RecordComponent;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** The properties that a record has, and the keys that spell them. */
record Shape(Class<?> type) {
    private static final double ALIKE = 0.7;

    /** A property, and the setting with the words that named it taken off. */
    record Match(RecordComponent property, Setting rest) {}

    static String name(RecordComponent property) {
        return DataObjectPropertyName.toDashedForm(property.getName());
    }

    List<RecordComponent> properties() {
        return List.of(type.getRecordComponents());
    }

    /** Finds the property that a key starts with. A variable may spend several words on it: LOCAL_TTL. */
    Optional<Match> match(Setting setting) {
        int most = Math.min(setting.path().size(), setting.kind() == Kind.VARIABLE ? Integer.MAX_VALUE : 1);
        for (int words = most; words > 0; words--) {
            String typed = Settings.uniform(String.join("", setting.path().subList(0, words)));
            Setting rest = setting.skip(words);
            for (RecordComponent property : properties()) {
                if (Settings.uniform(property.getName()).equals(typed) && fits(property.getType(), rest.path())) {
                    return Optional.of(new Match(property, rest));
                }
            }
        }
        return Optional.empty();
    }

    private static boolean fits(Class<?> type, List<String> rest) {
        return rest.isEmpty()
                || type.isRecord()
                || type == Map.class
                || (type == List.class && rest.size() == 1 && Setting.index(rest.get(0)) != null);
    }

    /** Returns the property that an unknown key most likely meant. */
    Optional<String> closest(List<String> path) {
        String typed = Settings.uniform(String.join("", path));
        return names().filter(name -> likeness(typed, name) >= ALIKE)
                .max(Comparator.comparingDouble(name -> likeness(typed, name)));
    }

    private static double likeness(String typed, String name) {
        return TextSimilarity.similar(CharSequenceUtil.subPre(typed, 100), Settings.uniform(name));
    }

    String listing() {
        return names().collect(Collectors.joining(", "));
    }

    private Stream<String> names() {
        return properties().stream().map(Shape::name);
    }
}
