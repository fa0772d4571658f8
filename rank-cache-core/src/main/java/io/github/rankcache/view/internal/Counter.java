package io.github.rankcache.view.internal;

import cn.hutool.core.collection.CollUtil;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.AfterCommit;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Jobs;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.Part;
import io.github.rankcache.internal.write.Shortcuts;
import io.github.rankcache.view.Views;
import io.github.rankcache.view.internal.Entry.Question;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One counter: its handle, and the life cycle of its pieces. */
final class Counter implements Views {
    private static final Log log = LogFactory.getLog(Counter.class);

    /** The most ids to ask Redis for within one timeout. */
    private static final int ASK_SIZE = 1000;

    private final Setup setup;
    private final Node node;
    private final @Nullable Store store;
    private final @Nullable Sync sync;
    private final @Nullable Totals totals;
    private final BoardFeed feed;
    private final Writers writers;
    private final VisitorHash hash;
    private final boolean feedsBoards;
    private final Shortcuts<Entry.Tally> shortcuts = new Shortcuts<>();
    private volatile Jobs.@Nullable Job syncJob;

    Counter(Setup setup, @Nullable Store store, PointSink points) {
        this.setup = setup;
        this.node = setup.node();
        this.store = store;
        this.sync = store == null ? null : new Sync(setup, store);
        this.totals = store == null ? null : new Totals(setup, store, this::syncSoon);
        this.feed = new BoardFeed(setup, store, points);
        this.writers = new Writers(setup, store == null ? null : store.ledger(), feed);
        this.hash = new VisitorHash(setup.keys().shards().get(0).prefix());
        this.feedsBoards = !setup.definition().boards().isEmpty();
    }

    @Override
    public void record(Object id) {
        record(id, null);
    }

    @Override
    public void record(Object id, @Nullable String visitor) {
        Duration oncePer = setup.definition().oncePer();
        String who = visitor != null && (oncePer != null || setup.definition().uniqueVisitors()) ? visitor : "";
        boolean anonymous = who.isEmpty();
        long at = feedsBoards || (oncePer != null && !anonymous) ? node.clock().millis() : 0;
        Entry.Tally waiting = anonymous ? shortcuts.find(id) : null;
        if (waiting == null || !waiting.tryAdd(at)) {
            buffer(id, anonymous ? "" : hash.of(who), at);
        }
    }

    private void buffer(Object id, String visitorHash, long at) {
        String canonical = canonical(id);
        Duration oncePer = setup.definition().oncePer();
        if (canonical == null) {
            setup.figures().noRow.increment();
        } else if (oncePer != null && !visitorHash.isEmpty()) {
            writers.add(new Entry.Visits(canonical, visitorHash, at, oncePer.toMillis()));
        } else {
            Entry.Tally tally = new Entry.Tally(canonical, visitorHash, at);
            if (writers.add(tally) && visitorHash.isEmpty() && tally.isOpen()) {
                shortcuts.remember(id, tally);
            }
        }
    }

    /** Returns the store's spelling of an id, or null if no row can have it. */
    private @Nullable String canonical(Object id) {
        String text = Ids.text(id);
        return store == null ? text : store.keyType().canonical(text);
    }

    @Override
    public long count(Object id) {
        String canonical = canonical(id);
        return canonical == null ? 0 : read(List.of(canonical)).getOrDefault(canonical, 0L);
    }

    @Override
    public <K> Map<K, Long> counts(Collection<K> ids) {
        Assert.notNull(ids, "The ids are null.");
        Map<K, @Nullable String> spellings = new LinkedHashMap<>();
        ids.forEach(id -> spellings.put(id, canonical(id)));
        List<String> distinct =
                spellings.values().stream().filter(Objects::nonNull).distinct().toList();
        Map<String, Long> found = new HashMap<>();
        CollUtil.split(distinct, ASK_SIZE).forEach(some -> found.putAll(read(some)));
        Map<K, Long> counts = new LinkedHashMap<>();
        spellings.forEach((id, canonical) -> counts.put(id, found.getOrDefault(canonical, 0L)));
        return counts;
    }

    private Map<String, Long> read(List<String> ids) {
        Map<String, Long> counts = new HashMap<>();
        Totals source = totals;
        if (source == null) {
            writers.ask(Question.Kind.PENDING, ids).forEach(asked -> counts.put(asked.id(), asked.answer));
            return counts;
        }
        List<Question> questions;
        try {
            questions = writers.ask(Question.Kind.TOTAL, ids);
        } catch (RankCacheException e) {
            log.debug("Answering with stored totals", e);
            CollUtil.split(ids, Store.LOAD_SIZE).forEach(some -> counts.putAll(source.stored(some)));
            return counts;
        }
        List<String> missed = new ArrayList<>();
        for (Question question : questions) {
            if (question.answered) {
                counts.put(question.id(), question.answer);
            } else {
                missed.add(question.id());
            }
        }
        CollUtil.split(missed, Store.LOAD_SIZE).forEach(some -> counts.putAll(source.fill(some)));
        return counts;
    }

    @Override
    public long uniqueVisitors(Object id) {
        if (!setup.definition().uniqueVisitors()) {
            throw new IllegalArgumentException("Counter " + setup.name() + " keeps no estimate of visitors. Set "
                    + setup.definition().property("unique-visitors") + " to true.");
        }
        String canonical = canonical(id);
        return canonical == null
                ? 0
                : writers.ask(Question.Kind.VISITORS, List.of(canonical)).get(0).answer;
    }

    @Override
    public long sync() {
        Duration patience = node.settings().leaseTime().plus(node.settings().timeout());
        if (AfterCommit.inTransaction()) {
            return Futures.join(node.jobs().submit(() -> flushAndSync(patience)));
        }
        return flushAndSync(patience);
    }

    private long flushAndSync(Duration patience) {
        Futures.join(send());
        try {
            long written = sync == null ? 0 : sync.run(patience);
            feed.checkNew();
            feed.checkDoubted();
            return written;
        } catch (RuntimeException e) {
            throw new RankCacheException("Could not sync counter " + setup.name() + ": " + e.getMessage(), e);
        }
    }

    CompletableFuture<Void> send() {
        return writers.flush();
    }

    /** Hands waiting points to the boards now. If the store fails, the background job does it later. */
    void givePoints() {
        try {
            feed.checkNew();
        } catch (RuntimeException e) {
            log.debug("Could not check ids for their points", e);
        }
    }

    private void syncSoon() {
        Jobs.Job job = syncJob;
        if (job != null) {
            job.wake();
        }
    }

    CompletableFuture<Void> start() {
        Sync work = sync;
        if (work == null) {
            return CompletableFuture.completedFuture(null);
        }
        feed.start();
        Jobs.Job job = node.jobs()
                .every("Syncing counter " + setup.name(), setup.definition().syncInterval(), () -> {
                    work.runIfFree();
                    feed.checkDoubted();
                });
        syncJob = job;
        return job.firstRun();
    }

    void stop() {
        // A counter that never reached its store, perhaps for a wrong setting, leaves its views in Redis.
        if (sync != null && !sync.isPrepared()) {
            return;
        }
        try {
            flushAndSync(node.settings().timeout());
        } catch (RankCacheException e) {
            log.warn("Counter " + setup.name() + " was not synced before shutdown. Views that reached Redis wait there"
                    + " for the next sync. " + e.getMessage());
        }
    }

    Part part() {
        return new CounterPart(setup, writers, sync);
    }
}
