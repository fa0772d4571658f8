package io.github.rankcache.internal.settings;

import static java.util.Objects.requireNonNullElse;

import io.github.rankcache.internal.support.Text;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that all features share.
 *
 * @param leaseTime how long a lock, or a job that one node does for all, stays with a node that has died
 * @param followBudget the share of one connection's time that following may hold, from 0 to 1
 * @param sqlZone the zone of time stamps that have none; null to leave that to the driver
 * @param allowEviction whether to accept a Redis that may evict any key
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
        Duration leaseTime,
        Duration followInterval,
        double followBudget,
        @Nullable ZoneId sqlZone,
        boolean allowEviction) {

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
        InvalidSettingException.requirePositive("rankcache.follow-interval", followInterval);
        if (maxBuffered < 1) {
            throw new InvalidSettingException(
                    "rankcache.max-buffered", maxBuffered + " leaves no room for a write.", "Use 1 or more.");
        }
        if (maxConnections < 3) {
            throw new InvalidSettingException(
                    "rankcache.max-connections",
                    maxConnections + " is too few.",
                    "Use 3 or more: one for checks and reloads, one for syncs and one for reads.");
        }
    }

    /** Reads {@code follow-budget}. It needs its percent sign, since a bare 1 could be a hundredth or the whole. */
    public static double parseBudget(String text) {
        Matcher percent = Pattern.compile("(\\d*\\.?\\d+) *%").matcher(text.strip());
        double share = percent.matches() ? Double.parseDouble(percent.group(1)) / 100 : 0;
        if (share <= 0 || share > 1) {
            throw new InvalidSettingException(
                    "rankcache.follow-budget",
                    Text.quote(text) + " is not a share of a connection's time.",
                    "Use a percentage above 0 and up to 100, with its sign, such as 3%.");
        }
        return share;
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
                .leaseTime(leaseTime)
                .followInterval(followInterval)
                .followBudget(followBudget)
                .sqlZone(sqlZone)
                .allowEviction(allowEviction);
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
        private Duration followInterval = Duration.ofSeconds(5);
        private double followBudget = 0.03;
        private @Nullable ZoneId sqlZone;
        private boolean allowEviction;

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

        public Builder followInterval(@Nullable Duration value) {
            followInterval = requireNonNullElse(value, followInterval);
            return this;
        }

        public Builder followBudget(@Nullable Double value) {
            followBudget = requireNonNullElse(value, followBudget);
            return this;
        }

        public Builder sqlZone(@Nullable ZoneId value) {
            sqlZone = value == null ? sqlZone : value;
            return this;
        }

        public Builder allowEviction(@Nullable Boolean value) {
            allowEviction = requireNonNullElse(value, allowEviction);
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
                    leaseTime,
                    followInterval,
                    followBudget,
                    sqlZone,
                    allowEviction);
        }
    }
}
