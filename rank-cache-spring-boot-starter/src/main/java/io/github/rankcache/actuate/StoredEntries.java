package io.github.rankcache.actuate;

import static java.util.stream.Collectors.groupingBy;

import io.github.rankcache.autoconfigure.internal.Keyspace;
import io.github.rankcache.autoconfigure.internal.NodeStatus;
import io.github.rankcache.internal.monitor.Monitored.Kind;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.settings.Names;
import io.github.rankcache.internal.support.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What Redis holds under the namespace, by the board, counter, cache or queue that stored it. */
final class StoredEntries {
    private static final Script MEMORY = Script.load(StoredEntries.class, "memory.lua");
    private static final String NAME = "([a-z][a-z0-9-]*)";

    /** How keys go on after the namespace. A cache's values can be anywhere, and are found through its index. */
    private static final List<Map.Entry<Kind, Pattern>> FORMS = List.of(
            Map.entry(Kind.BOARD, Pattern.compile("rank:\\{" + NAME + "}:")),
            Map.entry(Kind.COUNTER, Pattern.compile("view:\\{" + NAME + ":\\d+}:")),
            Map.entry(Kind.QUEUE, Pattern.compile("tasks:\\{([^}]+)}:")),
            Map.entry(Kind.CACHE, Pattern.compile("cache-(?:state|slots):1:\\{" + NAME + "}$")),
            Map.entry(Kind.CACHE, Pattern.compile("cache-(?:index|mark|drafts?):1:\\{\\d+}:" + NAME + "(?::|$)")));

    /** An index entry of a key that has a value, as {@code CacheKeys} describes them. */
    private static final Pattern HELD = Pattern.compile("\\d+ [rsf] ");

    private final NodeStatus status;
    private final Redis redis;
    private final String prefix;

    private record Entry(Kind kind, String name) {
        Entry {
            name = kind == Kind.QUEUE ? name : Names.canonical(name);
        }
    }

    private record Usage(long keys, long bytes) {
        static final Usage NONE = new Usage(0, 0);

        Usage plus(Usage more) {
            return new Usage(keys + more.keys, bytes + more.bytes);
        }

        Map<String, Object> describe() {
            return Map.of("keys", keys, "bytes", bytes);
        }
    }

    StoredEntries(NodeStatus status) {
        this.status = status;
        this.redis = status.node().redis();
        this.prefix = status.node().settings().namespace() + ":";
    }

    /** Returns the keys and bytes of each entry, by kind. Those that this node does not have are under "unused". */
    Map<String, Object> report() {
        Map<Entry, Usage> usage = new HashMap<>();
        try (Keyspace keyspace = open()) {
            visit(
                    keyspace,
                    entry -> true,
                    (entry, keys) -> usage.merge(entry, measure(keyspace.bySlot(keys)), Usage::plus));
        }
        Map<String, Object> report = new LinkedHashMap<>();
        Map<String, Map<String, Object>> unused = new TreeMap<>();
        for (Kind kind : Kind.values()) {
            Map<String, Object> byName = new LinkedHashMap<>();
            status.parts(kind)
                    .forEach(part -> byName.put(
                            part.name(),
                            usage.getOrDefault(new Entry(kind, part.name()), Usage.NONE)
                                    .describe()));
            report.put(NodeStatus.plural(kind), byName);
        }
        usage.forEach((entry, used) -> {
            if (!isConfigured(entry)) {
                unused.computeIfAbsent(NodeStatus.plural(entry.kind()), kind -> new TreeMap<>())
                        .put(entry.name(), used.describe());
            }
        });
        report.put("unused", unused);
        return report;
    }

    /** Deletes an entry that this node does not have, and returns the keys and bytes that it had. */
    Map<String, Object> delete(Kind kind, String name) {
        Entry entry = new Entry(kind, name);
        if (isConfigured(entry)) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " is in use. Remove it from the settings of every node first.");
        }
        List<Usage> freed = new ArrayList<>();
        try (Keyspace keyspace = open()) {
            visit(keyspace, entry::equals, (same, keys) -> {
                freed.add(measure(keyspace.bySlot(keys)));
                keyspace.delete(keys);
            });
        }
        return freed.stream()
                .reduce(Usage::plus)
                .orElseThrow(() -> new IllegalArgumentException("Nothing is stored for " + Text.quote(name) + "."))
                .describe();
    }

    private Keyspace open() {
        if (!status.hasStarted()) {
            throw new IllegalArgumentException("rank-cache has not started. Set rankcache.namespace.");
        }
        redis.checkPresent();
        return new Keyspace(redis);
    }

    private boolean isConfigured(Entry entry) {
        return status.parts(entry.kind()).stream().anyMatch(part -> entry.equals(new Entry(part.kind(), part.name())));
    }

    /** Hands over an index after its values, so that a deletion which fails can be repeated. */
    private void visit(Keyspace keyspace, Predicate<Entry> wanted, BiConsumer<Entry, List<String>> action) {
        keyspace.scan(
                prefix,
                page -> page.stream()
                        .collect(groupingBy(this::entryOf))
                        .forEach((found, keys) -> found.filter(wanted).ifPresent(entry -> {
                            keys.stream()
                                    .filter(key -> key.startsWith(prefix + "cache-index:"))
                                    .forEach(index -> keyspace.scanHash(
                                            index, fields -> action.accept(entry, values(entry, fields))));
                            action.accept(entry, keys);
                        })));
    }

    private Optional<Entry> entryOf(String key) {
        for (Map.Entry<Kind, Pattern> form : FORMS) {
            Matcher matcher = form.getValue().matcher(key.substring(prefix.length()));
            if (matcher.lookingAt()) {
                return Optional.of(new Entry(form.getKey(), matcher.group(1)));
            }
        }
        return Optional.empty();
    }

    /** A cache that was renamed, and kept its prefix, has taken the old one's values over. */
    private List<String> values(Entry cache, List<Map.Entry<String, String>> index) {
        List<String> takenOver = isConfigured(cache)
                ? List.of()
                : status.parts(Kind.CACHE).stream()
                        .flatMap(part -> part.valuePrefix().stream())
                        .toList();
        return index.stream()
                .filter(field -> HELD.matcher(field.getValue()).lookingAt())
                .map(Map.Entry::getKey)
                .filter(key -> takenOver.stream().noneMatch(key::startsWith))
                .toList();
    }

    private Usage measure(Collection<List<String>> bySlot) {
        List<Reply> replies = redis.callAll(
                bySlot.stream().map(some -> MEMORY.command().keys(some)).toList());
        return replies.stream()
                .map(reply -> new Usage(reply.whole(0), reply.whole(1)))
                .reduce(Usage.NONE, Usage::plus);
    }
}
