package io.github.rankcache.cache.internal;

import io.github.rankcache.cache.LoadReport;
import io.github.rankcache.internal.Deadline;
import io.github.rankcache.internal.Futures;
import io.github.rankcache.internal.Names;
import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Leases;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * One pass over a cache's source. Rows go to Redis in waves of many scripts, and the next wave is read while the last
 * is on its way. Lists and sets grow as drafts, since their rows may come in any order.
 */
final class Reload implements RowEncoder.Sink {
    private static final Log log = LogFactory.getLog(Reload.class);
    private static final Script WRITE = Script.load(Reload.class, "reload-rows.lua");
    private static final Script STAGE = Script.load(Reload.class, "stage.lua");
    private static final int WAVE_WEIGHT = 2000;
    private static final int EXAMPLES = 3;
    private static final Duration PROGRESS_EVERY = Duration.ofSeconds(10);

    private final CacheDefinition definition;
    private final Node node;
    private final Keys keys;
    private final CacheState state;
    private final Leases.Held lease;
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong steps = new AtomicLong();
    private final Map<Integer, Long> keysBySlot = new HashMap<>();
    private final List<String> examples = new ArrayList<>();
    private final Map<String, ValueBuilder> wave = new HashMap<>();
    private List<Sent> inFlight = List.of();
    private Deadline nextProgress = Deadline.after(PROGRESS_EVERY);
    private long generation;
    private long waveNumber;
    private int waveWeight;
    private long skipped;

    private record Entry(String key, Value value) {}

    private record Sent(Slice<Entry> slice, CompletableFuture<Reply> reply) {}

    Reload(CacheDefinition definition, Node node, Keys keys, CacheState state, Leases.Held lease) {
        this.definition = definition;
        this.node = node;
        this.keys = keys;
        this.state = state;
        this.lease = lease;
    }

    LoadReport run(Consumer<RowEncoder.Sink> source) {
        long beganNanos = System.nanoTime();
        Instant began = node.clock().instant();
        generation = state.begin();
        source.accept(this);
        sendWave();
        awaitWave();
        Sweep sweep = new Sweep(node.redis(), keys, generation, state.slots(), this::step);
        long loaded = definition.type().isCollection()
                ? sweep.promoteDrafts(definition.ttl())
                : keysBySlot.values().stream().mapToLong(Long::longValue).sum();
        long removed = sweep.removeOlder(keysBySlot);
        state.finish(
                new CacheState.Loaded(generation, began, node.clock().instant(), loaded, definition.fingerprint()));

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

    /** Grows for as long as the reload gets anywhere. */
    long progress() {
        return rows.get() + steps.get();
    }

    @Override
    public void accept(Target target, Value row) {
        countRow();
        if (!wave.computeIfAbsent(target.redisKey(), key -> new ValueBuilder(definition))
                .add(row)) {
            repeated(target.redisKey());
        }
        waveWeight += row.weight();
        if (waveWeight >= WAVE_WEIGHT) {
            sendWave();
        }
    }

    @Override
    public void skip(String why) {
        countRow();
        report(why);
    }

    private void countRow() {
        rows.incrementAndGet();
        if (nextProgress.hasPassed()) {
            nextProgress = Deadline.after(PROGRESS_EVERY);
            step();
            log.info("Loading cache " + definition.name() + ": " + rows + " rows so far");
        }
    }

    private void repeated(String key) {
        report("key " + Names.quote(key) + " is repeated");
    }

    private void report(String why) {
        skipped++;
        if (examples.size() < EXAMPLES && !examples.contains(why)) {
            examples.add(why);
        }
    }

    private void step() {
        steps.incrementAndGet();
        node.jobs().checkRunning();
        lease.checkHeld();
    }

    private void sendWave() {
        waveNumber++;
        List<Entry> entries = new ArrayList<>(wave.size());
        wave.forEach((key, value) -> entries.add(new Entry(key, value.build())));
        wave.clear();
        waveWeight = 0;
        List<Slice<Entry>> slices = Slice.of(
                keys,
                entries,
                Entry::key,
                entry -> entry.value().weight() + (definition.type().isCollection() ? 1 : 0));
        List<Command> commands = slices.stream()
                .map(definition.type().isCollection() ? this::stage : this::write)
                .toList();

        // One wave at a time keeps rows in order: the first of a repeated key wins, and lists grow at the end.
        awaitWave();
        step();
        announce(slices);
        inFlight = IntStream.range(0, slices.size())
                .mapToObj(i -> new Sent(slices.get(i), node.redis().submit(commands.get(i))))
                .toList();
    }

    private void announce(List<Slice<Entry>> slices) {
        Set<Integer> fresh = slices.stream()
                .map(Slice::slot)
                .filter(slot -> !keysBySlot.containsKey(slot))
                .collect(Collectors.toSet());
        if (!fresh.isEmpty()) {
            Futures.join(state.announce(fresh));
            fresh.forEach(slot -> keysBySlot.put(slot, 0L));
        }
    }

    private void awaitWave() {
        for (Sent sent : inFlight) {
            Reply repeats = Sweep.unlessOvertaken(Futures.join(sent.reply()));
            List<Entry> entries = sent.slice().items();
            for (int i = 0; i < repeats.size(); i++) {
                repeated(entries.get((int) repeats.whole(i)).key());
            }
            if (!definition.type().isCollection()) {
                keysBySlot.merge(sent.slice().slot(), (long) entries.size() - repeats.size(), Long::sum);
            }
        }
        inFlight = List.of();
    }

    private Command write(Slice<Entry> slice) {
        Command command = begin(WRITE, slice).arg(Value.longest(definition.ttl()));
        for (Entry entry : slice.items()) {
            entry.value().addTo(command.key(entry.key()), definition.ttl());
        }
        return command;
    }

    private Command stage(Slice<Entry> slice) {
        Command command = begin(STAGE, slice).key(keys.drafts(slice.slot())).arg(definition.maxElements());
        for (Entry entry : slice.items()) {
            entry.value()
                    .addTo(command.key(keys.draft(slice.slot(), entry.key())).arg(entry.key()), null);
        }
        return command;
    }

    private Command begin(Script script, Slice<Entry> slice) {
        return script.command()
                .key(keys.index(slice.slot()))
                .arg(definition.type().redisType())
                .arg(generation)
                .arg(waveNumber);
    }
}
