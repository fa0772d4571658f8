package io.github.rankcache.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.internal.support.Text;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * The settings that all features share.
 *
 * @param leaseTime how long a lock, or a job that one node does for all, stays with a node that has died
 */
public record NodeSettings(
        String namespace,
        ZoneId zone,
        DayOfWeek firstDayOfWeek,
        Duration flushInterval,
        Duration timeout,
        int maxBuffered,
        int maxConnections,
        Duration startupTimeout,
        Duration shutdownTimeout,
        Duration leaseTime) {

    public NodeSettings {
        // A brace would take over the hash tag of every key.
        if (namespace.isBlank() || namespace.chars().anyMatch(c -> c == '{' || c == '}' || Character.isISOControl(c))) {
            throw new InvalidSettingException(
                    "rankcache.namespace",
                    Text.quote(namespace) + " cannot start a Redis key.",
                    "Set rankcache.namespace or spring.application.name to a name without braces, such as blog.");
        }
        if (leaseTime.toMillis() < 100) {
            throw new InvalidSettingException(
                    "rankcache.lease-time",
                    leaseTime.toMillis() + "ms is too short to be renewed.",
                    "Use 100ms or more, and longer than any pause of the JVM.");
        }
        if (maxBuffered < 1) {
            throw new InvalidSettingException(
                    "rankcache.max-buffered", maxBuffered + " leaves no room for a write.", "Use 1 or more.");
        }
        if (maxConnections < 3) {
            throw new InvalidSettingException(
                    "rankcache.max-connections",
                    maxConnections + " is too few.",
                    "Use 3 or more: one for a reload or rebuild, one for syncs and one for reads.");
        }
    }

    public static Builder builder(String namespace) {
        return new Builder(namespace);
    }

    public Builder toBuilder() {
        return builder(namespace)
                .zone(zone)
                .firstDayOfWeek(firstDayOfWeek)
                .flushInterval(flushInterval)
                .timeout(timeout)
                .maxBuffered(maxBuffered)
                .maxConnections(maxConnections)
                .startupTimeout(startupTimeout)
                .shutdownTimeout(shutdownTimeout)
                .leaseTime(leaseTime);
    }

    /** Holds the defaults. Passing null to a setter keeps the value as it is. */
    public static final class Builder {
        private final String namespace;
        private ZoneId zone = ZoneId.of("UTC");
        private DayOfWeek firstDayOfWeek = DayOfWeek.MONDAY;
        private Duration flushInterval = Duration.ofMillis(100);
        private Duration timeout = Duration.ofSeconds(2);
        private int maxBuffered = 1_000_000;
        private int maxConnections = 4;
        private Duration startupTimeout = Duration.ofMinutes(2);
        private Duration shutdownTimeout = Duration.ofSeconds(20);
        private Duration leaseTime = Duration.ofSeconds(15);

        private Builder(String namespace) {
            this.namespace = namespace;
        }

        public Builder zone(@Nullable ZoneId value) {
            zone = requireNonNullElse(value, zone);
            return this;
        }

        public Builder firstDayOfWeek(@Nullable DayOfWeek value) {
            firstDayOfWeek = requireNonNullElse(value, firstDayOfWeek);
            return this;
        }

        public Builder flushInterval(@Nullable Duration value) {
            flushInterval = requireNonNullElse(value, flushInterval);
            return this;
        }

        public Builder timeout(@Nullable Duration value) {
            timeout = requireNonNullElse(value, timeout);
            return this;
        }

        public Builder maxBuffered(@Nullable Integer value) {
            maxBuffered = requireNonNullElse(value, maxBuffered);
            return this;
        }

        public Builder maxConnections(@Nullable Integer value) {
            maxConnections = requireNonNullElse(value, maxConnections);
            return this;
        }

        public Builder startupTimeout(@Nullable Duration value) {
            startupTimeout = requireNonNullElse(value, startupTimeout);
            return this;
        }

        public Builder shutdownTimeout(@Nullable Duration value) {
            shutdownTimeout = requireNonNullElse(value, shutdownTimeout);
            return this;
        }

        public Builder leaseTime(@Nullable Duration value) {
            leaseTime = requireNonNullElse(value, leaseTime);
            return this;
        }

        public NodeSettings build() {
            return new NodeSettings(
                    namespace,
                    zone,
                    firstDayOfWeek,
                    flushInterval,
                    timeout,
                    maxBuffered,
                    maxConnections,
                    startupTimeout,
                    shutdownTimeout,
                    leaseTime);
        }
    }
}
