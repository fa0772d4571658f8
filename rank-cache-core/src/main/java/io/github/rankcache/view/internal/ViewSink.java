package io.github.rankcache.view.internal;

import io.github.rankcache.internal.Node;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.Sink;
import io.github.rankcache.view.internal.Entry.Question;
import io.github.rankcache.view.internal.Entry.Tally;
import io.github.rankcache.view.internal.Entry.Visits;
import io.github.rankcache.view.internal.Entry.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sends one writer's batches through {@code record.lua}, and hands out what comes back. */
final class ViewSink implements Sink<Entry> {
    private static final Script RECORD = Script.load(ViewSink.class, "record.lua");
    private static final int BATCH_COST = 500;

    private final Setup setup;
    private final Node node;
    private final String guard;
    private final @Nullable Ledger ledger;
    private final BoardFeed feed;
    private final long oncePer;
    private final long markTtl;

    // One batch is in flight at a time, and the writer's lock orders the calls.
    private long lastSequence;
    private long firstSentNanos;

    ViewSink(Setup setup, String guard, @Nullable Ledger ledger, BoardFeed feed) {
        this.setup = setup;
        this.node = setup.node();
        this.guard = guard;
        this.ledger = ledger;
        this.feed = feed;
        Duration period = setup.definition().oncePer();
        this.oncePer = period == null ? 0 : period.toMillis();
        // A view from the end of the period may still be on its way when the period is over.
        this.markTtl = oncePer
                + node.settings()
                        .flushInterval()
                        .plus(node.settings().timeout())
                        .toMillis();
    }

    @Override
    public void leaving(Entry entry) {
        if (entry instanceof Tally tally) {
            tally.close();
        }
    }

    /** The writes of one id, and of one shard, share much of their work. */
    @Override
    public int group(Entry entry) {
        return entry.id().hashCode();
    }

    @Override
    public void merge(Entry earlier, Entry later) {
        ((Write) earlier).absorb((Write) later);
    }

    @Override
    public Predicate<Entry> newBatchLimit() {
        int[] cost = {0};
        return entry -> {
            cost[0] += entry instanceof Visits visits ? 2 + visits.size() / 4 : 1;
            return cost[0] < BATCH_COST;
        };
    }

    @Override
    public CompletableFuture<?> send(Batch<Entry> batch) {
        if (batch.sequence() != lastSequence) {
            lastSequence = batch.sequence();
            firstSentNanos = System.nanoTime();
            return send(batch, 0, 0);
        }
        Ledger known = ledger;
        if (known == null) {
            return send(batch, 0, 0);
        }
        // If Redis has lost the guard, only SQL can tell that an earlier attempt cannot have been synced.
        long began = firstSentNanos;
        return node.jobs()
                .submit(known::lastClaimTime)
                .orTimeout(node.settings().timeout().toNanos() / 2, TimeUnit.NANOSECONDS)
                .exceptionally(unknown -> Long.MAX_VALUE)
                .thenCompose(lastClaim -> send(batch, (System.nanoTime() - began) / 1000, lastClaim));
    }

    /** Answers questions outside the order of the batches. With no write, the replay guard plays no part. */
    CompletableFuture<Void> answer(List<Question> questions) {
        return send(new Batch<>("", 0, List.copyOf(questions)), 0, 0);
    }

    private CompletableFuture<Void> send(Batch<Entry> batch, long ageMicros, long lastClaim) {
        List<Question> questions = new ArrayList<>();
        Map<Keys.Shard, Map<String, List<Write>>> shards = new LinkedHashMap<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof Write write) {
                shards.computeIfAbsent(setup.keys().shardOf(write.id()), unused -> new LinkedHashMap<>())
                        .computeIfAbsent(write.id(), unused -> new ArrayList<>(1))
                        .add(write);
            } else {
                questions.add((Question) entry);
            }
        }
        Command command = RECORD.command()
                .key(guard)
                .arg(batch.writer())
                .arg(batch.sequence())
                .arg(oncePer)
                .arg(markTtl)
                .arg(setup.definition().uniqueVisitors() ? 1 : 0)
                .arg(ageMicros)
                .arg(lastClaim);
        // The totals come first, to be read in one call. A question often follows a write of its id.
        Map<String, Integer> totals = new HashMap<>();
        shards.values().forEach(ids -> ids.keySet().forEach(id -> addTotal(command, totals, id)));
        for (Question question : questions) {
            if (question.kind == Question.Kind.TOTAL) {
                addTotal(command, totals, question.id());
            }
        }
        command.arg(totals.size()).arg(questions.size());
        questions.forEach(question -> addQuestion(command, question, totals));
        shards.forEach((shard, ids) -> {
            command.key(shard.state()).key(shard.pending()).arg(ids.size());
            ids.forEach((id, writes) -> addId(command, shard, id, writes));
        });
        return node.redis().submit(command).thenAccept(reply -> handOut(reply, shards.values(), questions));
    }

    private void addTotal(Command command, Map<String, Integer> totals, String id) {
        if (totals.putIfAbsent(id, totals.size() + 1) == null) {
            command.key(setup.keys().shardOf(id).total(id));
        }
    }

    private void addQuestion(Command command, Question question, Map<String, Integer> totals) {
        String id = question.id();
        if (question.kind == Question.Kind.TOTAL) {
            command.arg(Objects.requireNonNull(totals.get(id)));
        } else {
            Keys.Shard shard = setup.keys().shardOf(id);
            command.key(question.kind == Question.Kind.PENDING ? shard.pending() : shard.visitors(id))
                    .arg(question.kind.name())
                    .arg(id);
        }
    }

    private void addId(Command command, Keys.Shard shard, String id, List<Write> writes) {
        long views = 0;
        int visitors = 0;
        for (Write write : writes) {
            views += write instanceof Tally tally ? tally.views : 0;
            visitors += write.visitor().isEmpty() ? 0 : 1;
        }
        command.arg(id).arg(views).arg(visitors);
        boolean estimated = visitors > 0 && setup.definition().uniqueVisitors();
        for (Write write : writes) {
            if (write instanceof Visits visits) {
                command.key(shard.seen(visits.visitor(), id)).arg(times(visits));
            }
            if (estimated && !write.visitor().isEmpty()) {
                command.arg(write.visitor());
            }
        }
        if (estimated) {
            command.key(shard.visitors(id));
        }
    }

    private static String times(Visits visits) {
        if (visits.size() == 1) {
            return Long.toString(visits.time(0));
        }
        StringJoiner times = new StringJoiner(" ");
        for (int i = 0; i < visits.size(); i++) {
            times.add(Long.toString(visits.time(i)));
        }
        return times.toString();
    }

    private void handOut(Reply reply, Collection<Map<String, List<Write>>> shards, List<Question> questions) {
        setup.figures().inDoubt.add(reply.whole(1));
        for (int i = 0; i < questions.size(); i++) {
            if (!reply.isNull(2 + i)) {
                questions.get(i).answer = reply.whole(2 + i);
                questions.get(i).answered = true;
            }
        }
        if (!setup.definition().boards().isEmpty()) {
            feedBoards(
                    shards.stream()
                            .flatMap(ids -> ids.values().stream())
                            .flatMap(List::stream)
                            .toList(),
                    reply.text(0));
        }
    }

    private void feedBoards(List<Write> writes, String verdicts) {
        int verdict = 0;
        for (Write write : writes) {
            if (write instanceof Tally tally) {
                feed.counted(tally.id(), tally.views, tally.at);
            } else if (write instanceof Visits visits) {
                for (int i = 0; i < visits.size(); i++) {
                    if (verdicts.startsWith("1", verdict++)) {
                        feed.counted(visits.id(), 1, visits.time(i));
                    }
                }
            }
        }
    }
}
