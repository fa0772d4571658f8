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
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sends one writer's batches through {@code record.lua}, and hands out what comes back. */
final class ViewSink implements Sink<Entry> {
    private static final Script RECORD = Script.load(ViewSink.class, "record.lua");
    private static final int BATCH_COST = 500;
    private static final Comparator<Write> BY_SHARD = Comparator.comparingInt(write -> Keys.shardNumber(write.id()));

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
        List<Write> writes = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof Write write) {
                writes.add(write);
            } else {
                questions.add((Question) entry);
            }
        }
        writes.sort(BY_SHARD);
        Command command = RECORD.command()
                .key(guard)
                .arg(batch.writer())
                .arg(batch.sequence())
                .arg(oncePer)
                .arg(markTtl)
                .arg(setup.definition().uniqueVisitors() ? 1 : 0)
                .arg(ageMicros)
                .arg(lastClaim)
                .arg(questions.size());
        questions.forEach(question -> addQuestion(command, question));
        int from = 0;
        for (int i = 1; i <= writes.size(); i++) {
            if (i == writes.size() || BY_SHARD.compare(writes.get(from), writes.get(i)) != 0) {
                addShard(command, writes.subList(from, i));
                from = i;
            }
        }
        return node.redis().submit(command).thenAccept(reply -> handOut(reply, writes, questions));
    }

    private void addQuestion(Command command, Question question) {
        Keys.Shard shard = setup.keys().shardOf(question.id());
        String key = switch (question.kind) {
            case TOTAL -> shard.total(question.id());
            case PENDING -> shard.pending();
            case VISITORS -> shard.visitors(question.id());
        };
        command.key(key).arg(question.kind.name()).arg(question.id());
    }

    private void addShard(Command command, List<Write> writes) {
        Keys.Shard shard = setup.keys().shardOf(writes.get(0).id());
        command.key(shard.state()).key(shard.pending()).arg(writes.size());
        writes.forEach(write -> command.key(shard.total(write.id())));
        for (Write write : writes) {
            command.arg(write.id()).arg(write.visitor());
            if (write instanceof Visits visits) {
                command.key(shard.seen(visits.visitor(), visits.id())).arg(times(visits));
            } else {
                command.arg(((Tally) write).views);
            }
            if (setup.definition().uniqueVisitors() && !write.visitor().isEmpty()) {
                command.key(shard.visitors(write.id()));
            }
        }
    }

    private static String times(Visits visits) {
        StringJoiner times = new StringJoiner(" ");
        for (int i = 0; i < visits.size(); i++) {
            times.add(Long.toString(visits.time(i)));
        }
        return times.toString();
    }

    private void handOut(Reply reply, List<Write> writes, List<Question> questions) {
        setup.figures().inDoubt.add(reply.whole(1));
        for (int i = 0; i < questions.size(); i++) {
            if (!reply.isNull(2 + i)) {
                questions.get(i).answer = reply.whole(2 + i);
                questions.get(i).answered = true;
            }
        }
        if (!setup.definition().boards().isEmpty()) {
            feedBoards(writes, reply.text(0));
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
