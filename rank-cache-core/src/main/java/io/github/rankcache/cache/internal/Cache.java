package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.internal.Activity;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.internal.Reading;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.CollectionUtils;

/** One cache: it puts the pieces together, and reads through them from the nearest to the farthest. */
final class Cache implements Part {
    /** The most keys in one query, or one round of commands. */
    static final int KEYS_AT_ONCE = 500;

    private static final Log log = LogFactory.getLog(Cache.class);

    private final CacheDefinition definition;
    private final Node node;
    private final Keys keys;
    private final CacheState state;
    private final Rows rows;
    private final ValueReader reader;
    private final LocalCopies local;
    private final LoadQueue queue;
    private final Misses misses;
    private final Reloader reloader;
    private final Changes changes;
    private final @Nullable ChangePoller poller;
    private final Map<Class<?>, Decoder> decoders = new ConcurrentHashMap<>();
    private final LongAdder localHits = new LongAdder();
    private final LongAdder redisHits = new LongAdder();
    private final LongAdder missed = new LongAdder();

    Cache(CacheDefinition definition, Node node) {
        this.definition = definition;
        this.node = node;
        this.keys =
                new Keys(definition, node.settings().namespace(), node.redis().isSingleServer());
        this.state = new CacheState(node.redis(), keys);
        Source source = definition.handler() != null
                ? new HandlerSource(definition.handler(), definition.fieldCase())
                : new QuerySource(
                        definition,
                        requireNonNull(definition.query()),
                        node.database(requireNonNull(definition.dataSource())));
        this.rows = new Rows(definition, node, keys, source);
        this.reader = new ValueReader(node.redis(), keys, definition.type());
        this.local = new LocalCopies(definition, node.timer());
        KeyLeases leases = new KeyLeases(definition, node, keys, state);
        this.queue = new LoadQueue(rows, leases);
        this.misses = new Misses(rows, reader, leases, queue, node.settings().leaseTime());
        this.reloader = new Reloader(definition, node, keys, state, rows, local);
        this.changes = new Changes(definition.name(), node, rows, leases, queue, local, reloader);
        this.poller = definition.changedColumn() != null && source instanceof QuerySource query
                ? new ChangePoller(definition, node, keys, state, query, changes, reloader)
                : null;
    }

    CompletableFuture<Void> start() {
        queue.start(node.jobs(), name());
        if (poller != null) {
            poller.start();
        }
        return reloader.start();
    }

    /** Loads what the last transactions refreshed, for programs that read Redis directly. */
    void stop(Deadline deadline) {
        try {
            changes.awaitRetries();
            queue.drain(() -> {
                if (deadline.hasPassed()) {
                    throw new RankCacheException("Out of time");
                }
            });
        } catch (RankCacheException e) {
            log.debug("Left some keys of cache " + name() + " for their next reader to load", e);
        }
    }

    Decoder decoder(Class<?> type) {
        return decoders.computeIfAbsent(type, unused -> new Decoder(definition, type));
    }

    Optional<Object> get(Object key, Decoder decoder) {
        LocalCopy copy = local.find(key);
        if (copy != null) {
            localHits.increment();
            return copy.read(decoder);
        }
        Target target = keys.target(key);
        Value value = read(List.of(target)).get(0);
        return value.isNone() ? Optional.empty() : Optional.of(decoder.decode(value, target));
    }

    <K> Map<K, Object> getAll(Collection<K> wanted, Decoder decoder) {
        Assert.notNull(wanted, "The keys are null.");
        Map<K, Object> found = CollectionUtils.newLinkedHashMap(wanted.size());
        List<K> remote = new ArrayList<>(wanted.size());
        List<Target> targets = new ArrayList<>(wanted.size());
        for (K key : wanted) {
            LocalCopy copy = local.find(key);
            if (copy != null) {
                localHits.increment();
                found.put(key, copy.read(decoder).orElseThrow());
            } else if (found.putIfAbsent(key, Value.NONE) == null) { // keeps the key's place in the order
                remote.add(key);
                targets.add(keys.target(key));
            }
        }
        for (int from = 0; from < targets.size(); from += KEYS_AT_ONCE) {
            List<Value> values = read(targets.subList(from, Math.min(from + KEYS_AT_ONCE, targets.size())));
            for (int i = 0; i < values.size(); i++) {
                if (values.get(i).isNone()) {
                    found.remove(remote.get(from + i));
                } else {
                    found.put(remote.get(from + i), decoder.decode(values.get(i), targets.get(from + i)));
                }
            }
        }
        return found;
    }

    /** Only values that Redis held become local copies: one from the source may be uncommitted, or overtaken. */
    private List<Value> read(List<Target> targets) {
        List<LocalCopies.@Nullable Ticket> tickets = new ArrayList<>(targets.size());
        targets.forEach(target -> tickets.add(local.ticket(target.key())));
        List<Value> values;
        try {
            changes.awaitRetries();
            values = reader.read(targets);
        } catch (RankCacheException e) {
            log.debug("Reading from the source instead of Redis", e);
            missed.add(targets.size());
            return rows.fallBack(targets);
        }
        List<Target> lacking = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            LocalCopies.Ticket ticket = tickets.get(i);
            if (values.get(i).isNone()) {
                lacking.add(targets.get(i));
            } else if (ticket != null) {
                local.keep(ticket, targets.get(i), values.get(i));
            }
        }
        redisHits.add(targets.size() - lacking.size());
        missed.add(lacking.size());
        if (lacking.isEmpty() || !rows.loadsKeys()) {
            return values;
        }
        Map<Target, Value> loaded = misses.resolve(lacking.stream().distinct().toList());
        return IntStream.range(0, targets.size())
                .mapToObj(i -> loaded.getOrDefault(targets.get(i), values.get(i)))
                .toList();
    }

    void refresh(Object key) {
        changes.refresh(keys.target(key));
    }

    void evict(Object key) {
        changes.evict(keys.target(key));
    }

    LoadReport reload() {
        return reloader.reload();
    }

    CacheDefinition definition() {
        return definition;
    }

    String prefix() {
        return keys.prefix();
    }

    LocalCopies local() {
        return local;
    }

    @Override
    public Kind kind() {
        return Kind.CACHE;
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public List<Reading> readings() {
        String gets = "Keys that were read, by where they were found";
        return List.of(
                Reading.counter("caches.gets", gets, localHits::sum).tagged("result", "local"),
                Reading.counter("caches.gets", gets, redisHits::sum).tagged("result", "hit"),
                Reading.counter("caches.gets", gets, missed::sum).tagged("result", "miss"),
                Reading.gauge("caches.local.size", "Keys held in process", local::size),
                Reading.gauge(
                        "caches.buffered", "Refreshes and evictions that Redis has yet to take", changes::unsent));
    }

    @Override
    public Map<String, Activity> activities() {
        return poller == null
                ? Map.of("reload", reloader.reloads(), "load", rows.loads())
                : Map.of("reload", reloader.reloads(), "load", rows.loads(), "poll", poller.polls());
    }

    @Override
    public Map<String, Object> describe() {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("type", definition.type().label());
        facts.put("prefix", prefix());
        CacheState.Loaded loaded = state.read().loaded();
        facts.put("size", loaded == null ? 0 : loaded.size());
        if (loaded != null) {
            facts.put("loadedAt", loaded.finished().toString());
        }
        if (definition.local()) {
            facts.put("localSize", local.size());
            facts.put("hottestKeys", local.hottest());
        }
        return facts;
    }

    @Override
    public Optional<String> behind() {
        return node.redis()
                .awayBecause()
                .map(why -> "answering from its source, as Redis is away: " + why)
                .or(reloader::behind)
                .or(() -> Optional.ofNullable(poller)
                        .flatMap(polling -> polling.polls().currentFailure())
                        .map(last -> "polling for changes failed: " + last.message()));
    }
}
