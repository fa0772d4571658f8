package io.github.rankcache.autoconfigure.internal;

import cn.hutool.core.text.TextSimilarity;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.support.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/**
 * Binds properties to records with Spring Boot's {@link Binder}, and reports the keys that it has no use for.
 * {@link SettingSources} gives it the keys, and {@link ValueHandler} checks each value.
 */
public final class StrictBinder extends NoUnboundElementsBindHandler {
    private static final Log log = LogFactory.getLog(StrictBinder.class);

    /** The similarity from which a known property is suggested for an unknown one. */
    private static final double SIMILAR = 0.7;

    private final SettingSources sources;

    /** The records and maps that the binder has come to. */
    private final Map<ConfigurationPropertyName, Class<?>> groups = new HashMap<>();

    private StrictBinder(SettingSources sources, Environment environment) {
        super(new ValueHandler(environment));
        this.sources = sources;
    }

    /**
     * Returns the record. A property that is not set is null; give a map or a nested record a {@code @DefaultValue}.
     *
     * @throws InvalidSettingException for a wrong value, or an unknown key in a file
     */
    public static <T extends Record> T bind(Environment environment, String prefix, Class<T> type) {
        SettingSources sources = new SettingSources(environment, prefix, type);
        try {
            return new Binder(sources.all())
                    .bindOrCreate(prefix, Bindable.of(type), new StrictBinder(sources, environment));
        } catch (BindException e) {
            if (e.getCause() instanceof UnboundConfigurationPropertiesException gap) {
                throw SettingSources.afterGap(
                        gap.getUnboundProperties().iterator().next());
            }
            throw e.getCause() instanceof InvalidSettingException invalid ? invalid : e;
        }
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getType().toClass();
        if (ValueHandler.isGroup(type) && groups.put(name, type) == null) {
            for (ConfigurationPropertySource source : context.getSources()) {
                ConfigurationProperty value = source.getConfigurationProperty(name);
                if (value != null && !value.getValue().toString().isBlank()) {
                    reject(
                            value,
                            Text.quote(value.getValue()) + " stands where a group of properties belongs.",
                            "Write each as a key and a value under " + name
                                    + ", with a space after the colon in YAML.");
                    break;
                }
            }
        }
        return super.onStart(name, target, context);
    }

    @Override
    public void onFinish(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, @Nullable Object result)
            throws Exception {
        try {
            super.onFinish(name, target, context, result);
        } catch (UnboundConfigurationPropertiesException e) {
            e.getUnboundProperties().stream()
                    .filter(property -> !groups.containsKey(property.getName()))
                    .filter(property -> isInFile(property) || !sources.wasAskedFor(property.getName()))
                    .forEach(this::rejectUnknown);
        }
    }

    private void rejectUnknown(ConfigurationProperty property) {
        ConfigurationPropertyName name = property.getName();
        ConfigurationPropertyName parent = name;
        while (!groups.getOrDefault(parent, Map.class).isRecord()) {
            parent = parent.getParent();
        }
        List<String> known = Stream.of(groups.getOrDefault(parent, Map.class).getRecordComponents())
                .map(component -> DataObjectPropertyName.toDashedForm(component.getName()))
                .toList();
        String unknown = name.subName(parent.getNumberOfElements()).toString();
        String hint = hint(unknown, known);
        // The prefix alone proves little: Kubernetes sets RANKCACHE_PORT for a service of that name.
        boolean foreign = hint.isEmpty() && parent.getNumberOfElements() == 1;
        if (isInFile(property) || !foreign) {
            reject(
                    property,
                    "There is no such property (its value is " + Text.quote(property.getValue()) + ").",
                    hint + "Under " + parent + " there are: " + String.join(", ", known) + ".");
        }
    }

    private static String hint(String unknown, List<String> known) {
        String dashed = unknown.replace('.', '-');
        String[] words = unknown.split("[.\\[]", -1);
        String closest = known.stream()
                .max(Comparator.comparingDouble(name -> TextSimilarity.similar(dashed, name)))
                .orElseThrow();
        if (known.contains(words[0]) && !known.contains(dashed)) {
            return "Give " + words[0] + " a plain value. In YAML, check the indentation, and quote text that starts"
                    + " with [ or {. ";
        }
        if (words.length > 1 && known.contains(words[1]) && !known.contains(dashed)) {
            return "A name cannot have a dot: use a dash. ";
        }
        return TextSimilarity.similar(dashed, closest) >= SIMILAR ? "Did you mean " + closest + "? " : "";
    }

    /** Outside files it only logs, and leaves out the value, which may be another program's secret. */
    private static void reject(ConfigurationProperty property, String problem, String fix) {
        if (isInFile(property)) {
            throw new InvalidSettingException(property.getName().toString(), problem, fix).setIn(property.getOrigin());
        }
        log.warn("Ignoring " + Text.quote(property.getName()) + " in " + property.getOrigin()
                + ": there is no such property");
    }

    /** Anything but environment variables and system properties is written for this application alone. */
    private static boolean isInFile(ConfigurationProperty property) {
        return property.getSource() != null && new UnboundElementsSourceFilter().apply(property.getSource());
    }
}
