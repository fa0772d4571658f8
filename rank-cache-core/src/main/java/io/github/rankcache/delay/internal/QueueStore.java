package io.github.rankcache.delay.internal;

import io.github.rankcache.delay.DelayedTask;
import io.github.rankcache.internal.concurrent.Deadline;
import io.github.rankcache.internal.redis.Command;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import io.github.rankcache.internal.settings.NodeSettings;
import io.github.rankcache.internal.write.Batch;
import io.github.rankcache.internal.write.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** One queue in Redis: a method for each script. */
final class QueueStore implements Sink<TaskChange> {
    private static final Script CHANGE = Script.load(QueueStore.class, "change-tasks.lua");
    private static final Script CLAIM = Script.load(QueueStore.class, "claim-tasks.lua");
    private static final Script RENEW = Script.load(QueueStore.class, "renew-claims.lua");
    private static final Script READ_DEAD = Script.load(QueueStore.class, "read-dead.lua");
    private static final Script IS_WAITING = Script.load(QueueStore.class, "is-waiting.lua");
    private static final Script COUNT = Script.load(QueueStore.class, "count-tasks.lua");

    /** A batch ends at this many characters, where each change counts as its text and a share for its commands. */
    private static final int BATCH_SIZE = 256 * 1024;

    private static final int CHANGE_SIZE = BATCH_SIZE / 64;

    private final Redis redis;
    private final QueueKeys keys;
    private final TaskSettings settings;
    private final Duration leaseTime;

    /** A queue's sizes, and the time until its first waiting task is due, which is negative if that is overdue. */
    record Counts(long waiting, long running, long dead, Duration untilDue) {
        static final Counts NONE = new Counts(0, 0, 0, Duration.ZERO);

        static Counts read(Reply reply) {
            return new Counts(reply.whole(0), reply.whole(1), reply.whole(2), Duration.ofMillis(reply.whole(3)));
        }

        Duration lag() {
            return untilDue.isNegative() ? untilDue.negated() : Duration.ZERO;
        }
    }

    /** A task that this node may handle, under a claim that no other attempt at it has. */
    record ClaimedTask(DelayedTask task, String claim) {}

    /** What a poll claimed, and how many tasks of dead nodes it gave up. */
    record Poll(List<ClaimedTask> tasks, long givenUp, Counts counts) {}

    QueueStore(Redis redis, NodeSettings node, TaskSettings settings, String queue) {
        this.redis = redis;
        this.keys = new QueueKeys(node.namespace(), queue);
        this.settings = settings;
        this.leaseTime = node.leaseTime();
    }

    @Override
    public int bytes(TaskChange change) {
        return 160 + Sink.bytesOf(change.id()) + Sink.bytesOf(change.text());
    }

    @Override
    public Predicate<TaskChange> newBatchLimit() {
        AtomicInteger size = new AtomicInteger();
        return change -> size.addAndGet(CHANGE_SIZE + change.text().length()) < BATCH_SIZE;
    }

    @Override
    public CompletableFuture<?> send(Batch<TaskChange> batch) {
        List<TaskChange> changes = batch.entries();
        Command command =
                keys.command(CHANGE).arg(batch.writer()).arg(batch.sequence()).arg(settings.maxDead());
        for (TaskChange change : changes) {
            command.arg(change.kind().name())
                    .arg(change.id())
                    .arg(change.text())
                    .arg(change.millisUntilDue());
        }
        return redis.submit(command)
                .thenAccept(reply -> {
                    String results = reply.text(0);
                    for (int i = 0; i < changes.size(); i++) {
                        changes.get(i).wasWaiting().complete(results.startsWith("1", i));
                    }
                })
                .whenComplete((applied, failure) -> {
                    if (failure != null && Redis.isFinal(failure)) {
                        changes.forEach(change -> change.wasWaiting().completeExceptionally(failure));
                    }
                });
    }

    /** Claims up to {@code count} due tasks. The same sequence number again brings the same ones. */
    Poll claim(String worker, long sequence, int count) {
        String claim = worker + "/" + sequence;
        Reply reply = redis.call(keys.command(CLAIM)
                .arg(worker)
                .arg(sequence)
                .arg(claim)
                .arg(count)
                .arg(leaseTime.toMillis())
                .arg(settings.maxAttempts())
                .arg(settings.maxDead()));
        List<ClaimedTask> tasks = tasksFrom(5, reply).stream()
                .map(task -> new ClaimedTask(task, claim))
                .toList();
        return new Poll(tasks, reply.whole(4), Counts.read(reply));
    }

    CompletableFuture<?> renew(Collection<ClaimedTask> tasks) {
        Command command = keys.command(RENEW).arg(leaseTime.toMillis());
        tasks.forEach(claimed -> command.arg(claimed.task().id()).arg(claimed.claim()));
        return redis.submit(command);
    }

    boolean isWaiting(String id, Deadline deadline) {
        return deadline.await(redis.submit(keys.command(IS_WAITING).arg(id))).whole(0) == 1;
    }

    List<DelayedTask> dead(int count, Deadline deadline) {
        List<DelayedTask> tasks = new ArrayList<>();
        String before = "+inf";
        while (tasks.size() < count && !before.isEmpty()) {
            Reply page = deadline.await(
                    redis.submit(keys.command(READ_DEAD).arg(before).arg(count - tasks.size())));
            before = page.text(0);
            tasks.addAll(tasksFrom(1, page));
        }
        return List.copyOf(tasks);
    }

    Counts counts() {
        return Counts.read(redis.call(keys.command(COUNT)));
    }

    private static List<DelayedTask> tasksFrom(int index, Reply reply) {
        List<DelayedTask> tasks = new ArrayList<>();
        for (int i = index; i < reply.size(); i += 3) {
            tasks.add(new DelayedTask(reply.text(i), reply.text(i + 1), (int) reply.whole(i + 2)));
        }
        return tasks;
    }
}
