package io.github.rankcache.cache.internal.reload;

import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.cache.internal.codec.RowEncoder;
import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.codec.ValueBuilder;
import io.github.rankcache.cache.internal.definition.CacheDefinition;
import io.github.rankcache.cache.internal.keys.CacheKeys;
import io.github.rankcache.cache.internal.keys.CacheState;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import io.github.rankcache.cache.internal.keys.SlotBatch;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.support.Json;
import io.github.rankcache.internal.support.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.CollectionUtils;

/**
 * One pass over a cache's source. Rows go to Redis in waves of several scripts, and the next wave is read and encoded
 * while Redis works. Lists and sets are built as drafts, since their rows may come in any order.
 */
final class Reload implements RowEncoder.Sink {
    private static final Log log = LogFactory.getLog(Reload.class);
    private static final Script WRITE = Script.load(Reload.class, "reload-rows.lua");
    private static final Script STAGE = Script.load(Reload.class, "stage.lua");

    /** A thousand small rows, or about a megabyte of large ones. At most three waves are in memory. */
    private static final int WAVE_WEIGHT = 1000;

    /** The keys of one script share this many different times to live, which saves an argument for each. */
    private static final int TTLS_PER_SCRIPT = 32;

    private static final int EXAMPLES = 3;
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

    private final CacheDefinition definition;
    private final Redis redis;
    private final CacheKeys keys;
    private final CacheState state;
    private final Clock clock;
    private final StopToken token;
    private final AtomicLong rows = new AtomicLong();
    private final Map<Integer, Long> keysBySlot = new HashMap<>();
    private final List<String> examples = new ArrayList<>();
    private final Deque<Wave> inFlight = new ArrayDeque<>();

    private Map<String, ValueBuilder> gathered = new HashMap<>();
    private int gatheredWeight;
    private Deadline nextLog = Deadline.after(LOG_INTERVAL);
    private long generation;
    private long waveNumber;
    private long skipped;

    private record KeyValue(String key, StoredValue value) {}

    private record Wave(Set<String> keys, List<SlotBatch<KeyValue>> batches, List<CompletableFuture<Reply>> replies) {}

    Reload(CacheDefinition definition, Redis redis, CacheKeys keys, CacheState state, Clock clock, StopToken token) {
        this.definition = definition;
        this.redis = redis;
        this.keys = keys;
        this.state = state;
        this.clock = clock;
        this.token = token;
    }

    LoadReport from(Consumer<RowEncoder.Sink> source) {
        long beganNanos = System.nanoTime();
        Instant began = clock.instant();
        generation = state.beginReload(began.minus(ReloadSchedule.UNUSED_AFTER));
        source.accept(this);
        sendWave();
        while (!inFlight.isEmpty()) {
            awaitOldestWave();
        }
        Sweep sweep = new Sweep(redis, keys, state.slots(), token);
        long loaded = definition.type().isCollection()
                ? sweep.promoteDrafts(generation, definition.ttl())
                : keysBySlot.values().stream().mapToLong(Long::longValue).sum();
        long removed = sweep.removeOlder(generation, keysBySlot);
        state.finishReload(
                new CacheState.Completed(generation, began, clock.instant(), loaded, definition.fingerprint()));
        LoadReport report = new LoadReport(loaded, removed, skipped, Duration.ofNanos(System.nanoTime() - beganNanos));
        String line = "Loaded cache " + definition.name() + ": " + rows + " rows, " + loaded + " keys, " + removed
                + " removed, " + skipped + " skipped, " + report.took().toMillis() + " ms";
        if (skipped == 0) {
            log.info(line);
        } else {
            log.warn(line + ". Skipped because: " + String.join("; ", examples));
        }
        return report;
    }

    long rows() {
        return rows.get();
    }

    @Override
    public void accept(ResolvedKey key, StoredValue row) {
        countRow();
        if (!gathered.computeIfAbsent(key.redisKey(), unused -> new ValueBuilder(definition))
                .add(row)) {
            countRepeated(key.redisKey());
        }
        gatheredWeight += row.weight();
        if (gatheredWeight >= WAVE_WEIGHT) {
            sendWave();
        }
    }

    @Override
    public void skip(String why) {
        countRow();
        countSkipped(why);
    }

    private void countRow() {
        token.checkpoint();
        rows.incrementAndGet();
        if (nextLog.hasPassed()) {
            nextLog = Deadline.after(LOG_INTERVAL);
            log.info("Loading cache " + definition.name() + ": " + rows + " rows so far");
        }
    }

    private void countRepeated(String key) {
        countSkipped("key " + Text.quote(key) + " is repeated");
    }

    private void countSkipped(String why) {
        skipped++;
        if (examples.size() < EXAMPLES && !examples.contains(why)) {
            examples.add(why);
        }
    }

    private void sendWave() {
        waveNumber++;
        boolean drafts = definition.type().isCollection();
        Set<String> waveKeys = gathered.keySet();
        List<KeyValue> values = new ArrayList<>(gathered.size());
        gathered.forEach((key, value) -> values.add(new KeyValue(key, value.build())));
        gathered = CollectionUtils.newHashMap(gathered.size());
        gatheredWeight = 0;
        List<SlotBatch<KeyValue>> batches =
                SlotBatch.of(keys, values, KeyValue::key, item -> item.value().weight() + (drafts ? 1 : 0));
        List<Command> commands =
                batches.stream().map(drafts ? this::stage : this::write).toList();
        // With two waves in flight, Redis never waits for us. They may arrive in either order, so they must not share a
        // key: the first row of a repeated key wins, and lists grow at the end.
        while (inFlight.size() > 1
                || inFlight.stream().anyMatch(wave -> !Collections.disjoint(wave.keys(), waveKeys))) {
            awaitOldestWave();
        }
        token.checkpoint();
        announce(batches);
        inFlight.add(
                new Wave(waveKeys, batches, commands.stream().map(redis::submit).toList()));
    }

    private void announce(List<SlotBatch<KeyValue>> batches) {
        Set<Integer> fresh = SlotBatch.slots(batches);
        fresh.removeIf(keysBySlot::containsKey);
        if (!fresh.isEmpty()) {
            Futures.await(state.announce(fresh, null));
            fresh.forEach(slot -> keysBySlot.put(slot, 0L));
        }
    }

    private void awaitOldestWave() {
        Wave wave = inFlight.remove();
        Iterator<CompletableFuture<Reply>> replies = wave.replies().iterator();
        for (SlotBatch<KeyValue> batch : wave.batches()) {
            Reply repeats = Sweep.unlessOvertaken(Futures.await(replies.next()));
            for (int i = 0; i < repeats.size(); i++) {
                countRepeated(batch.items().get((int) repeats.whole(i)).key());
            }
            if (!definition.type().isCollection()) {
                keysBySlot.merge(batch.slot(), (long) batch.items().size() - repeats.size(), Long::sum);
            }
        }
    }

    private Command write(SlotBatch<KeyValue> batch) {
        Duration ttl = definition.ttl();
        List<String> ttls = Stream.generate(() -> Long.toString(StoredValue.jittered(ttl)))
                .limit(Math.min(batch.items().size(), TTLS_PER_SCRIPT))
                .toList();
        Command command = command(WRITE, batch).arg(StoredValue.longest(ttl)).arg(Json.MAPPER.writeValueAsString(ttls));
        batch.items().forEach(item -> command.key(item.key()).arg(item.value().asArgument(definition.type())));
        return command;
    }

    private Command stage(SlotBatch<KeyValue> batch) {
        Command command = command(STAGE, batch).key(keys.drafts(batch.slot())).arg(definition.maxElements());
        for (KeyValue item : batch.items()) {
            command.key(keys.draft(batch.slot(), item.key()))
                    .arg(item.key())
                    .arg(item.value().asArgument(definition.type()));
        }
        return command;
    }

    private Command command(Script script, SlotBatch<KeyValue> batch) {
        return script.command()
                .key(keys.index(batch.slot()))
                .arg(definition.type().redisType())
                .arg(generation)
                .arg(waveNumber);
    }
}
