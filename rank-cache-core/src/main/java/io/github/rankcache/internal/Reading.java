package io.github.rankcache.internal;

import java.util.Map;
import java.util.function.DoubleSupplier;

/**
 * One figure of a {@link Part}, which the starter publishes as a meter.
 *
 * @param name the meter's name after {@code rankcache.}, such as {@code views.dropped}
 * @param tags beside the part's own; never an id
 */
public record Reading(String name, Type type, String description, Map<String, String> tags, DoubleSupplier value) {
    /** How a monitoring system should treat the value. */
    public enum Type {
        COUNTER,
        GAUGE,
        SECONDS
    }

    public static Reading counter(String name, String description, DoubleSupplier value) {
        return new Reading(name, Type.COUNTER, description, Map.of(), value);
    }

    public static Reading gauge(String name, String description, DoubleSupplier value) {
        return new Reading(name, Type.GAUGE, description, Map.of(), value);
    }

    public static Reading seconds(String name, String description, DoubleSupplier value) {
        return new Reading(name, Type.SECONDS, description, Map.of(), value);
    }

    public Reading tagged(String key, String tag) {
        return new Reading(name, type, description, Map.of(key, tag), value);
    }
}
