package io.github.rankcache.autoconfigure.internal;

import io.github.rankcache.autoconfigure.internal.Setting.Kind;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Binds properties to records, by Spring Boot's rules for precedence, relaxed names, lists and placeholders.
 *
 * <p>Spring Boot's own binder cannot serve, because it mends or drops a map key before anything can check it: it binds
 * {@code user:profile} as {@code userprofile}, leaves {@code hot.posts} and an entry without properties out, and makes
 * the variable {@code HOTPOSTS} a second entry beside {@code hot-posts}.
 */
public final class StrictBinder {
    private static final Log log = LogFactory.getLog(StrictBinder.class);

    private final ConfigurableEnvironment environment;
    private final Values values;

    public StrictBinder(ConfigurableEnvironment environment) {
        this.environment = environment;
        this.values = new Values(environment);
    }

    /**
     * Returns the record. Maps and nested records are never null; any other property that is not set is.
     *
     * @throws InvalidSettingException for a wrong value, or an unknown key in a file
     */
    public <T extends Record> T bind(String prefix, Class<T> type) {
        return type.cast(bindRecord(prefix, type, Settings.under(prefix, environment)));
    }

    private Object bindRecord(String name, Class<?> type, List<Setting> settings) {
        Shape shape = new Shape(type);
        Map<String, List<Setting>> byProperty = new HashMap<>();
        for (Setting setting : below(name, settings)) {
            shape.match(setting)
                    .ifPresentOrElse(
                            match -> byProperty
                                    .computeIfAbsent(match.property().getName(), key -> new ArrayList<>())
                                    .add(match.rest()),
                            () -> unknown(name, shape, setting));
        }
        List<@Nullable Object> arguments = new ArrayList<>();
        for (RecordComponent property : shape.properties()) {
            arguments.add(bindProperty(
                    name + "." + Shape.name(property),
                    property,
                    byProperty.getOrDefault(property.getName(), List.of())));
        }
        return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), arguments.toArray());
    }

    private @Nullable Object bindProperty(String name, RecordComponent property, List<Setting> settings) {
        Class<?> type = property.getType();
        if (type == Map.class) {
            Class<?> valueType = ResolvableType.forType(property.getGenericType())
                    .getGeneric(1)
                    .toClass();
            return bindMap(name, valueType, settings);
        }
        return bindValue(name, type, property.getAnnotation(Literal.class), settings);
    }

    private @Nullable Object bindValue(String name, Class<?> type, @Nullable Literal literal, List<Setting> settings) {
        return type.isRecord() ? bindRecord(name, type, settings) : values.read(name, type, literal, settings);
    }

    private Map<String, Object> bindMap(String name, Class<?> valueType, List<Setting> settings) {
        Map<String, Object> map = new LinkedHashMap<>();
        new Entries(name, valueType)
                .group(below(name, settings), setting -> ignore(name, setting))
                .forEach((key, entry) -> {
                    Object value = bindValue(name + "." + key, valueType, null, entry);
                    if (value != null) {
                        map.put(key, value);
                    }
                });
        return Collections.unmodifiableMap(map);
    }

    /** Drops the blank that YAML gives for a heading with nothing under it, and refuses any other value there. */
    private static List<Setting> below(String name, List<Setting> settings) {
        for (Setting setting : settings) {
            if (setting.path().isEmpty() && !setting.text().isBlank() && setting.kind() == Kind.FILE) {
                throw setting.invalid(
                        name,
                        Names.quote(setting.text()) + " stands where a group of properties belongs.",
                        "Write each as a key and a value under " + name + ", with a space after the colon in YAML.");
            }
        }
        return settings.stream().filter(setting -> !setting.path().isEmpty()).toList();
    }

    private static void unknown(String name, Shape shape, Setting setting) {
        Optional<String> meant = shape.closest(setting.path());
        if (setting.kind() != Kind.FILE) {
            // The prefix alone proves little: Kubernetes sets RANKCACHE_PORT for a service of that name.
            if (meant.isPresent() || name.contains(".")) {
                ignore(name, setting);
            }
            return;
        }
        Optional<Shape.Match> parent =
                shape.match(setting.withPath(setting.path().subList(0, 1)));
        if (parent.isPresent() && meant.filter(other -> other.contains("-")).isEmpty()) {
            throw setting.invalid(
                    name + "." + Shape.name(parent.get().property()),
                    "It has " + Names.quote(String.join(".", setting.skip(1).path())) + " under it, set to "
                            + Names.quote(setting.text()) + ".",
                    "Give it a plain value. In YAML, check the indentation, and quote text that starts with [ or {.");
        }
        throw setting.invalid(
                name + "." + String.join(".", setting.path()),
                "There is no such property (its value is " + Names.quote(setting.text()) + ").",
                meant.map(other -> "Did you mean " + other + "? ").orElse("") + "Under " + name + " there are: "
                        + shape.listing() + ".");
    }

    private static void ignore(String name, Setting setting) {
        log.warn("Ignoring " + Names.quote(name + "." + String.join(".", setting.path())) + " in " + setting.origin()
                + ": there is no such property");
    }
}
