package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Feature;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** All caches of one node. */
public final class Caches implements Feature {
    private final Node node;
    private final Supplier<List<CacheDefinition>> definitions;
    private final Registry registry = new Registry(this::caches, () -> this.caches != null);
    private volatile @Nullable Names<Cache> caches;
    private @Nullable ChangeFeed feed;

    public Caches(Node node, List<CacheDefinition> definitions) {
        this(node, () -> definitions);
        caches();
    }

    /**
     * For definitions that come from the database. They are read at start-up, or by an earlier call that needs them,
     * and handles taken before then are checked at start-up.
     */
    public Caches(Node node, Supplier<List<CacheDefinition>> definitions) {
        this.node = node;
        this.definitions = definitions;
    }

    public PreloadRegistry registry() {
        return registry;
    }

    /** Throws if there is a cache of this name whose key has several fields. */
    public void checkKeyedById(String name) {
        caches().values().stream()
                .filter(cache -> Names.canonical(cache.name()).equals(Names.canonical(name)))
                .forEach(cache -> Assert.isTrue(
                        cache.definition().key().size() == 1,
                        () -> "Cache " + name + " is keyed by "
                                + String.join(", ", cache.definition().key()) + "."));
    }

    private Names<Cache> caches() {
        Names<Cache> known = caches;
        return known != null ? known : create();
    }

    private synchronized Names<Cache> create() {
        Names<Cache> known = caches;
        if (known == null) {
            Map<String, Cache> byName = new LinkedHashMap<>();
            Map<String, String> nameByPrefix = new HashMap<>();
            for (CacheDefinition definition : definitions.get()) {
                Cache cache = new Cache(definition, node);
                String other = definition.keyHandler() == null ? nameByPrefix.put(cache.prefix(), cache.name()) : null;
                if (other != null) {
                    throw definition.invalid(
                            "prefix",
                            Names.quote(cache.prefix()) + " is also the prefix of cache " + other + ".",
                            "Give each cache its own.");
                }
                byName.put(cache.name(), cache);
            }
            known = new Names<>("cache", byName);
            caches = known;
        }
        return known;
    }

    @Override
    public CompletableFuture<Void> start() {
        Names<Cache> all = caches();
        registry.checkHandles();
        List<CompletableFuture<Void>> loads = new ArrayList<>();
        all.values().forEach(cache -> loads.add(cache.start()));
        if (all.values().stream().anyMatch(cache -> cache.definition().local())) {
            feed = new ChangeFeed(node, all);
            loads.add(feed.start().exceptionally(failure -> null));
        }
        // A wrong setting ends the wait at once, whatever the other caches are doing.
        CompletableFuture<Void> started = Futures.all(loads);
        loads.forEach(load -> Futures.whenDone(load, done -> {}, started::completeExceptionally));
        return started;
    }

    @Override
    public void stop() {
        Names<Cache> known = caches;
        if (known != null) {
            Deadline deadline = node.redis().deadline();
            known.values().forEach(cache -> cache.stop(deadline));
        }
        if (feed != null) {
            feed.stop();
        }
    }

    /** Those of the preload table are known only from start-up on. */
    @Override
    public List<Part> parts() {
        Names<Cache> known = caches;
        return known == null ? List.of() : List.copyOf(known.values());
    }
}
