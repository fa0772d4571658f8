package io.github.rankcache.actuate;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.counter.Counters;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.monitor.Activity;
import io.github.rankcache.internal.monitor.Metric;
import io.github.rankcache.internal.monitor.Monitored;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.rank.RankService;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.env.Environment;
import org.springframework.dao.DataAccessException;
import org.springframework.util.ClassUtils;

/**
 * {@code /actuator/rankcache}: each board, counter, cache and queue as this node sees it. It is read-only unless
 * {@code management.endpoint.rankcache.access} grants more. Its answers hold only maps, lists, text, numbers and
 * booleans.
 */
@Endpoint(id = "rankcache", defaultAccess = Access.READ_ONLY)
public final class RankCacheEndpoint {
    private static final String ACCESS = "management.endpoint.rankcache.access";

    private final NodeStatus status;
    private final BeanFactory services;

    RankCacheEndpoint(NodeStatus status, BeanFactory services) {
        this.status = status;
        this.services = services;
    }

    /**
     * Returns the node's state and that of every part. It asks Redis for sizes, and answers without them if it must.
     */
    @ReadOperation
    public Map<String, Object> report() {
        Map<String, Object> parts = new LinkedHashMap<>();
        for (Monitored.Kind kind : Monitored.Kind.values()) {
            Map<String, Object> byName = new LinkedHashMap<>();
            status.parts(kind).forEach(part -> byName.put(part.name(), describe(part)));
            parts.put(NodeStatus.plural(kind), byName);
        }
        Node node = status.node();
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("namespace", node.settings().namespace());
        report.put("zone", node.settings().zone().getId());
        report.put(
                "redis",
                node.redis()
                        .awayBecause()
                        .map(why -> Map.<String, Object>of("available", false, "error", why))
                        .orElse(Map.of("available", true)));
        report.put(
                "buffer",
                Map.of("size", node.buffer().size(), "capacity", node.settings().maxBuffered()));
        report.putAll(parts);
        return report;
    }

    /**
     * Returns the state of one part, or null if there is none of that name.
     *
     * @param kind boards, counters, caches or queues
     */
    @ReadOperation
    public @Nullable Map<String, Object> part(@Selector String kind, @Selector String name) {
        return kind(kind).stream()
                .flatMap(known -> status.parts(known).stream())
                .filter(part -> Names.canonical(part.name()).equals(Names.canonical(name)))
                .findFirst()
                .map(RankCacheEndpoint::describe)
                .orElse(null);
    }

    private static Optional<Monitored.Kind> kind(String plural) {
        return Stream.of(Monitored.Kind.values())
                .filter(known -> NodeStatus.plural(known).equals(plural))
                .findFirst();
    }

    /**
     * Returns the keys and approximate memory of each part, and of those that are stored but no longer configured. It
     * scans all of Redis.
     *
     * @param topic storage
     */
    @ReadOperation
    public @Nullable WebEndpointResponse<Map<String, Object>> storage(@Selector String topic) {
        return topic.equals("storage") ? answer(new StoredEntries(status)::report) : null;
    }

    /**
     * Deletes what Redis holds for a part that is no longer configured, and returns its keys and memory, or the error.
     *
     * @param kind boards, counters, caches or queues
     */
    @DeleteOperation
    public WebEndpointResponse<Map<String, Object>> delete(@Selector String kind, @Selector String name) {
        return write(() -> new StoredEntries(status)
                .delete(
                        kind(kind)
                                .orElseThrow(() -> new IllegalArgumentException(
                                        "The kinds are boards, counters, caches and queues.")),
                        name));
    }

    /**
     * Rebuilds a board, syncs a counter or reloads a cache, and returns its figures when that is done, or the error.
     *
     * @param kind boards, counters or caches
     * @param action rebuild, sync or reload, to match
     */
    @WriteOperation
    public WebEndpointResponse<Map<String, Object>> run(
            @Selector String kind, @Selector String name, @Selector String action) {
        return write(() -> perform(kind, name, action));
    }

    private WebEndpointResponse<Map<String, Object>> write(Supplier<Map<String, Object>> work) {
        return mayWrite()
                ? answer(work)
                : new WebEndpointResponse<>(Map.of("error", "Set " + ACCESS + " to unrestricted."), 405);
    }

    private static WebEndpointResponse<Map<String, Object>> answer(Supplier<Map<String, Object>> work) {
        try {
            return new WebEndpointResponse<>(work.get());
        } catch (IllegalArgumentException | RankCacheException | DataAccessException e) {
            return new WebEndpointResponse<>(
                    Map.of("error", String.valueOf(e.getMessage())),
                    e instanceof IllegalArgumentException
                            ? WebEndpointResponse.STATUS_BAD_REQUEST
                            : WebEndpointResponse.STATUS_INTERNAL_SERVER_ERROR);
        }
    }

    /** Spring Boot enforces the access level from 3.4 on. Before that, exposing an endpoint exposed its writes too. */
    private boolean mayWrite() {
        return ClassUtils.isPresent("org.springframework.boot.actuate.endpoint.Access", Endpoint.class.getClassLoader())
                || services.getBean(Environment.class)
                        .getProperty(ACCESS, "")
                        .strip()
                        .equalsIgnoreCase("unrestricted");
    }

    private Map<String, Object> perform(String kind, String name, String action) {
        return switch (kind + "/" + action) {
            case "boards/rebuild" ->
                Map.of("events", services.getBean(RankService.class).rebuild(name));
            case "counters/sync" ->
                Map.of("views", services.getBean(Counters.class).counter(name).sync());
            case "caches/reload" ->
                describe(services.getBean(PreloadRegistry.class).reload(name));
            default ->
                throw new IllegalArgumentException(
                        "The operations are boards/{name}/rebuild, counters/{name}/sync and caches/{name}/reload.");
        };
    }

    private static Map<String, Object> describe(LoadReport load) {
        return Map.of(
                "loaded", load.loaded(),
                "removed", load.removed(),
                "skipped", load.skipped(),
                "took", load.took().toString());
    }

    private static Map<String, Object> describe(Monitored part) {
        Map<String, Object> state = new LinkedHashMap<>();
        try {
            state.put("details", part.describe());
        } catch (RankCacheException e) {
            state.put("details", Map.of());
            state.put("detailsError", String.valueOf(e.getMessage()));
        }
        part.behind().ifPresent(why -> state.put("behind", why));
        Map<String, Object> figures = new LinkedHashMap<>();
        part.metrics().forEach(reading -> figures.put(name(reading), value(reading)));
        state.put("figures", figures);
        Map<String, Object> activities = new TreeMap<>();
        part.activities().forEach((work, activity) -> activities.put(work, describe(activity)));
        state.put("activities", activities);
        return state;
    }

    private static Map<String, Object> describe(Activity activity) {
        Map<String, Object> state = new LinkedHashMap<>();
        state.put("runs", activity.runs());
        state.put("failures", activity.failures());
        activity.lastRun().ifPresent(at -> state.put("lastRun", at.toString()));
        activity.lastFailure()
                .ifPresent(
                        last -> state.put("lastError", Map.of("at", last.at().toString(), "message", last.message())));
        return state;
    }

    private static String name(Metric reading) {
        return reading.tags().values().stream().reduce(reading.name(), (name, tag) -> name + "." + tag);
    }

    private static Number value(Metric reading) {
        double value = reading.value().getAsDouble();
        if (reading.type() == Metric.Type.SECONDS) {
            return value;
        }
        return (long) value;
    }
}
