package io.github.rankcache.rank.internal;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.redis.SharedReads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps this node's copy of a board's stored layout, and changes the stored one by compare-and-set. */
final class Layouts {
    private static final Log log = LogFactory.getLog(Layouts.class);
    private static final Script FETCH = Script.load(Layouts.class, "fetch-layout.lua");
    private static final Script STORE = Script.load(Layouts.class, "store-layout.lua");
    private static final String FORMAT = "1";

    /** Long enough to roll a release back. */
    private static final Duration UNWANTED_WINDOW_KEPT = Duration.ofDays(7);

    private static final int MAX_CONFLICTS = 100;

    private final Node node;
    private final BoardDefinition definition;
    private final BoardKeys keys;
    private final Reconciler reconciler;
    private final SharedReads<Boolean, Snapshot> refreshes;
    private volatile @Nullable Snapshot current;
    private volatile boolean imposed;
    private volatile boolean started;

    Layouts(Node node, BoardDefinition definition, BoardKeys keys) {
        this.node = node;
        this.definition = definition;
        this.keys = keys;
        this.reconciler = new Reconciler(definition, node.settings().zone());
        this.refreshes =
                new SharedReads<>(1, unused -> load(Snapshot::layout, 0).thenApply(List::of));
    }

    /** Tells whether a script refused to run because the layout has changed. */
    static boolean isStale(Reply reply) {
        return reply.size() > 0 && "stale".equals(reply.textOrNull(0));
    }

    /** Begins a call of a script that checks the layout: its first key and its first argument. */
    Command command(Script script, Snapshot snapshot) {
        return script.command().key(keys.layout()).arg(snapshot.version());
    }

    @Nullable
    Snapshot lastSeen() {
        return current;
    }

    CompletableFuture<Snapshot> get() {
        Snapshot known = current;
        return known != null ? CompletableFuture.completedFuture(known) : refresh();
    }

    /** Reads the stored layout, after creating it or adding to it what this node needs. */
    CompletableFuture<Snapshot> refresh() {
        return refreshes.ask(true);
    }

    /** Runs a script, again with a fresh layout for as long as it finds its own stale. */
    CompletableFuture<Reply> run(Function<Snapshot, CompletableFuture<Reply>> script) {
        return run(get(), script, 0);
    }

    private CompletableFuture<Reply> run(
            CompletableFuture<Snapshot> snapshot, Function<Snapshot, CompletableFuture<Reply>> script, int conflicts) {
        checkConflicts(conflicts);
        return snapshot.thenCompose(script)
                .thenCompose(reply -> isStale(reply)
                        ? run(refresh(), script, conflicts + 1)
                        : CompletableFuture.completedFuture(reply));
    }

    /** Changes the stored layout until {@code change} has nothing left to change, so it must recognise its own work. */
    Snapshot update(Function<Snapshot, Layout> change) {
        return Futures.join(load(change, 0));
    }

    /**
     * Returns a cutoff for a new generation: after every event written so far, since those before it are the ones that
     * get queried.
     */
    long cutoff(long newest) {
        long now = node.clock().instant().getEpochSecond();
        // Anything later came from a broken clock, and would put off every scheduled rebuild.
        return Math.min(Math.max(now, newest), now + Generation.CLOCK_TOLERANCE_SECONDS) + 1;
    }

    /** Tells whether the live generation is what this node's settings ask for. */
    boolean isAsDefined(Layout layout) {
        Generation live = layout.live();
        return live != null
                && definition.windows.stream().noneMatch(live::lacks)
                && (layout.next() == null || reconciler.matches(live));
    }

    /** From now on a definition that the stored scores cannot follow is logged, as it can no longer stop start-up. */
    void started() {
        started = true;
    }

    private CompletableFuture<Snapshot> load(Function<Snapshot, Layout> change, int conflicts) {
        checkConflicts(conflicts);
        Command fetch = FETCH.command()
                .key(keys.layout())
                .args(definition.windows.stream().map(Window::name).toList());
        long nanoTime = System.nanoTime();
        return node.redis().submit(fetch).thenCompose(reply -> {
            Map<String, String> fields = reply.pairsFrom(1);
            Snapshot stored = parse(fields, reply.whole(0), nanoTime);
            Layout wanted = stored == null ? reconciler.initial(cutoff(0)) : reconcile(stored, fields);
            if (stored != null && wanted.equals(stored.layout())) {
                imposed = true;
                current = stored;
                wanted = change.apply(stored);
                if (wanted.equals(stored.layout())) {
                    return CompletableFuture.completedFuture(stored);
                }
            }
            return node.redis().submit(store(stored, wanted)).thenCompose(ignored -> load(change, conflicts + 1));
        });
    }

    private @Nullable Snapshot parse(Map<String, String> fields, long redisMicros, long nanoTime) {
        String json = fields.get("layout");
        if (json == null) {
            return null;
        }
        if (!FORMAT.equals(fields.get("format"))) {
            throw new RankCacheException("Board " + definition.name + " is stored in format "
                    + Names.quote(fields.get("format")) + ", which needs a later release of rank-cache");
        }
        return new Snapshot(
                requireNonNull(fields.get("version")),
                Layout.fromJson(json),
                Long.parseLong(fields.getOrDefault("newest", "0")),
                redisMicros,
                nanoTime);
    }

    private Layout reconcile(Snapshot stored, Map<String, String> fields) {
        long cutoff = cutoff(stored.newest());
        Layout layout = stored.layout();
        if (!imposed) {
            try {
                layout = reconciler.impose(layout, cutoff);
            } catch (InvalidSettingException e) {
                if (!started) {
                    throw e;
                }
                imposed = true;
                log.error("Following the definition that Redis holds instead. " + e.getMessage());
            }
        }
        long wantedSince = stored.redisMicros() / 1_000_000 - UNWANTED_WINDOW_KEPT.toSeconds();
        return reconciler.dropWindows(reconciler.addWindows(layout, cutoff), window -> {
            String wanted = fields.get("wanted:" + window.name());
            return wanted != null && Long.parseLong(wanted) < wantedSince;
        });
    }

    private Command store(@Nullable Snapshot stored, Layout layout) {
        Generation next = layout.next();
        boolean begins = next != null
                && (stored == null
                        || stored.layout().generations().stream()
                                .noneMatch(known -> known.id().equals(next.id())));
        return STORE.command()
                .key(keys.layout())
                .key(keys.erased())
                .arg(stored == null ? "" : stored.version())
                .arg(Generation.token())
                .arg(layout.toJson())
                .arg(FORMAT)
                .arg(next != null && begins ? next.cutoff() : 0)
                .arg(stored == null ? 0 : stored.newest())
                .arg(next == null || begins ? 0 : 1);
    }

    private void checkConflicts(int conflicts) {
        if (conflicts > MAX_CONFLICTS) {
            throw new RankCacheException("Board " + definition.name + " keeps changing under this call");
        }
    }
}
