package io.github.rankcache.autoconfigure.internal;

import io.github.rankcache.autoconfigure.internal.Setting.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Collects the settings under a prefix from all property sources, with their keys as they were typed. */
final class Settings {
    private static final Pattern WORD = Pattern.compile("\\[[^]]*]|[^.\\[]+");

    private Settings() {}

    /** Returns them in order of precedence. */
    static List<Setting> under(String prefix, ConfigurableEnvironment environment) {
        List<Setting> settings = new ArrayList<>();
        int rank = 0;
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource iterable
                    && source.getUnderlyingSource() instanceof EnumerablePropertySource<?> typed) {
                Stream<Setting> found = typed instanceof SystemEnvironmentPropertySource
                        ? variables(prefix, iterable, rank)
                        : keys(prefix, typed, rank);
                found.forEach(setting -> settings.add(setting.skip(1)));
            }
            rank++;
        }
        return settings;
    }

    /** The spelling in which {@code once-per}, {@code oncePer} and {@code ONCE_PER} are equal, as in Spring Boot. */
    static String uniform(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private static Stream<Setting> keys(String prefix, EnumerablePropertySource<?> source, int rank) {
        Kind kind = source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME)
                ? Kind.SYSTEM_PROPERTY
                : Kind.FILE;
        return Stream.of(source.getPropertyNames())
                .filter(key -> uniform(key.split("[.\\[]", 2)[0]).equals(prefix))
                .map(key -> {
                    Origin origin = OriginLookup.getOrigin(source, key);
                    return new Setting(
                            WORD.matcher(key).results().map(MatchResult::group).toList(),
                            Objects.requireNonNullElse(source.getProperty(key), ""),
                            rank,
                            kind,
                            origin == null ? source.getName() : origin.toString());
                });
    }

    private static Stream<Setting> variables(String prefix, IterableConfigurationPropertySource source, int rank) {
        return source.stream()
                .filter(ConfigurationPropertyName.of(prefix)::isAncestorOf)
                .map(source::getConfigurationProperty)
                .filter(Objects::nonNull)
                .map(variable -> new Setting(
                        words(variable), variable.getValue(), rank, Kind.VARIABLE, "" + variable.getOrigin()));
    }

    private static List<String> words(ConfigurationProperty variable) {
        ConfigurationPropertyName name = variable.getName();
        return IntStream.range(0, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.DASHED))
                .toList();
    }
}
