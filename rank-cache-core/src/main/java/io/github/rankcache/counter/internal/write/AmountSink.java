package io.github.rankcache.counter.internal.write;

import io.github.rankcache.counter.internal.definition.CounterDefinition;
import io.github.rankcache.counter.internal.layout.CounterKeys;
import io.github.rankcache.counter.internal.layout.DayNotes;
import io.github.rankcache.counter.internal.layout.Shard;
import io.github.rankcache.counter.internal.metrics.CounterMetrics;
import io.github.rankcache.counter.internal.metrics.CounterMetrics.Write;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.settings.InvalidSettingException;
import io.github.rankcache.internal.write.Batch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends views and amounts to {@code record.lua}. A batch holds those of one shard, one time as the {@link DayNotes}
 * have it, and one {@code once-per} period.
 *
 * @param sent hears of each batch that Redis has taken
 * @param history null without a ledger, as nothing then shows that Redis has gone back in time
 */
public record AmountSink(
        CounterDefinition definition,
        CounterKeys keys,
        VisitorMarks marks,
        @Nullable WriteHistory history,
        Runnable sent,
        CounterMetrics metrics,
        Redis redis)
        implements CounterSink {

    private static final Script RECORD = Script.load(AmountSink.class, "record.lua");
    private static final Script RESET = Script.load(AmountSink.class, "reset.lua");
    private static final Script CHECK = Script.load(AmountSink.class, "check-commands.lua");
    private static final int BATCH_COST = 500;

    @Override
    public Predicate<BufferedAmount> newBatchLimit() {
        int[] cost = {0};
        return views -> (cost[0] += views.needsMark ? 2 + views.times().length / 4 : 1) < BATCH_COST;
    }

    @Override
    public boolean canFollow(BufferedAmount previous, BufferedAmount next) {
        return previous.resets == next.resets
                && previous.day == next.day
                && previous.minute == next.minute
                && (!previous.needsMark || (next.needsMark && previous.period == next.period));
    }

    @Override
    public CompletableFuture<?> send(Batch<BufferedAmount> batch) {
        BufferedAmount first = batch.entries().get(0);
        Shard shard = keys.shardOf(first.id);
        Map<String, Long> certain = new LinkedHashMap<>();
        batch.entries().forEach(views -> certain.merge(views.id, views.certain(), Long::sum));
        List<BufferedAmount> visits = batch.entries().stream()
                .filter(views -> !views.visitor.isEmpty())
                .toList();

        Shard synced = definition.hasStore() || definition.boards().isEmpty() ? shard : shard.ofPoints();
        Command command = (first.resets ? RESET : RECORD)
                .command()
                .keys(List.of(
                        shard.writers(),
                        synced.state(),
                        synced.pending(),
                        synced.days(),
                        shard.state(),
                        shard.pending(),
                        shard.recent(),
                        shard.arrivals()))
                .arg(batch.writer())
                .arg(batch.sequence());
        if (first.resets) {
            command.arg(definition.syncs() ? 1 : 0).arg(history == null ? 0 : 1);
            certain.keySet()
                    .forEach(id ->
                            command.key(shard.total(id)).key(shard.visitors(id)).arg(id));
            return redis.submit(command).thenRun(sent);
        }
        command.arg(DayNotes.time(first.day, first.minute))
                .arg(batch.isRetry() ? (System.nanoTime() - batch.madeAtNanos()) / 1000 : 0)
                .arg(history == null ? 0 : 1)
                .arg(definition.uniqueVisitors() ? 1 : 0)
                .arg(certain.size())
                .arg(visits.size());
        Map<String, Long> taken = new HashMap<>();
        if (definition.query() != null) {
            batch.entries().forEach(amount -> taken.merge(amount.id, amount.taken(), Long::sum));
        }
        certain.forEach(
                (id, amount) -> command.key(shard.total(id)).arg(id).arg(amount).arg(taken.getOrDefault(id, -1L)));
        for (BufferedAmount visit : visits) {
            command.arg(visit.id);
            if (definition.uniqueVisitors()) {
                command.key(shard.visitors(visit.id)).arg(visit.visitor);
            }
        }
        if (!visits.isEmpty() && visits.get(0).needsMark) {
            marks.addTo(command, shard, visits);
        }
        return redis.submit(command).thenAccept(reply -> {
            sent.run();
            if (history != null && reply.size() > 0) {
                metrics.inDoubt.add(reply.whole(1));
                history.add(
                        new Write(shard.number(), batch.writer(), batch.sequence(), reply.whole(3), reply.whole(0)),
                        reply.whole(2),
                        reply.whole(4));
            }
        });
    }

    /** Fails with an {@link InvalidSettingException} if Redis forbids a command that only this counter may need. */
    public CompletableFuture<Void> checkCommands() {
        Command command = CHECK.command().key(keys.shards().get(0).state());
        command.args(definition.uniqueVisitors() ? List.of("PFADD", "PFCOUNT") : List.of());
        command.args(history == null ? List.of() : List.of("APPEND"));
        return redis.submit(command).thenAccept(reply -> {
            if (reply.size() > 0) {
                boolean estimate = reply.text(0).startsWith("PF");
                throw new InvalidSettingException(
                        estimate ? definition.property("unique-visitors") : "spring.data.redis",
                        "Counter " + definition.name() + " needs " + reply.text(0) + ", which Redis does not allow.",
                        "Give the Redis user " + (estimate ? "+@hyperloglog, or remove this setting." : "+@string."));
            }
        });
    }
}
