package io.github.rankcache.internal;

import java.time.Duration;
import java.time.ZoneId;

/**
 * The settings that all features share.
 *
 * @param leaseTime how long a lock, or a job that one node does for all, stays with a node that has died
 */
public record NodeSettings(
        String namespace,
        ZoneId zone,
        Duration flushInterval,
        Duration timeout,
        int maxBuffered,
        Duration startupTimeout,
        Duration leaseTime) {
    public static final ZoneId DEFAULT_ZONE = ZoneId.of("UTC");
    public static final Duration DEFAULT_FLUSH_INTERVAL = Duration.ofMillis(100);
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(2);
    public static final int DEFAULT_MAX_BUFFERED = 1_000_000;
    public static final Duration DEFAULT_STARTUP_TIMEOUT = Duration.ofMinutes(2);
    public static final Duration DEFAULT_LEASE_TIME = Duration.ofSeconds(15);

    public NodeSettings {
        // A brace would take over the hash tag of every key.
        if (namespace.isBlank() || namespace.chars().anyMatch(c -> c == '{' || c == '}' || Character.isISOControl(c))) {
            throw new InvalidSettingException(
                    "rankcache.namespace",
                    Names.quote(namespace) + " cannot start a Redis key.",
                    "Set rankcache.namespace or spring.application.name to a name without braces, such as blog.");
        }
        InvalidSettingException.requirePositive("rankcache.flush-interval", flushInterval);
        InvalidSettingException.requirePositive("rankcache.timeout", timeout);
        InvalidSettingException.requirePositive("rankcache.startup-timeout", startupTimeout);
        if (InvalidSettingException.requirePositive("rankcache.lease-time", leaseTime)
                        .toMillis()
                < 100) {
            throw new InvalidSettingException(
                    "rankcache.lease-time",
                    leaseTime.toMillis() + "ms is too short to be renewed.",
                    "Use 100ms or more, and longer than any pause of the JVM.");
        }
        if (maxBuffered < 1) {
            throw new InvalidSettingException(
                    "rankcache.max-buffered", maxBuffered + " leaves no room for a write.", "Use 1 or more.");
        }
    }

    public static NodeSettings of(String namespace) {
        return new NodeSettings(
                namespace,
                DEFAULT_ZONE,
                DEFAULT_FLUSH_INTERVAL,
                DEFAULT_TIMEOUT,
                DEFAULT_MAX_BUFFERED,
                DEFAULT_STARTUP_TIMEOUT,
                DEFAULT_LEASE_TIME);
    }

    public NodeSettings withZone(ZoneId zone) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }

    public NodeSettings withFlushInterval(Duration flushInterval) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }

    public NodeSettings withTimeout(Duration timeout) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }

    public NodeSettings withMaxBuffered(int maxBuffered) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }

    public NodeSettings withStartupTimeout(Duration startupTimeout) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }

    public NodeSettings withLeaseTime(Duration leaseTime) {
        return new NodeSettings(namespace, zone, flushInterval, timeout, maxBuffered, startupTimeout, leaseTime);
    }
}
