package io.github.rankcache.internal.write;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one writer that Redis has not acknowledged, and the callers who wait for them. It does no I/O, and is
 * not thread-safe.
 *
 * <p>An entry first sits in a map, where equal ones are merged into it. It moves to the queue as late as possible: when
 * it is due and the queue is empty, or when an entry that must not be overtaken comes after it. Batches are cut from
 * the head of the queue.
 */
final class Outbox<E> {
    private final Sink<E> sink;
    private Map<E, E> merging = new HashMap<>();
    private boolean mergingIsDue;

    // Linked lists give their memory back after a backlog.
    @SuppressWarnings("JdkObsolete")
    private final Queue<E> queue = new LinkedList<>();

    @SuppressWarnings("JdkObsolete")
    private final Deque<Group> groups = new LinkedList<>();

    private final Deque<Batch<E>> batches = new ArrayDeque<>(1);
    private String writerId = UUID.randomUUID().toString();
    private long lastSequence;
    private long accepted;
    private long acknowledged;

    /** The entries that go into the queue together. A flush waits for a whole group, since a group is sorted. */
    private static final class Group {
        final long beganNanos = System.nanoTime();

        /** The number of entries that were accepted up to its last one. */
        long end;

        @Nullable
        CompletableFuture<Void> sent;
    }

    Outbox(Sink<E> sink) {
        this.sink = sink;
    }

    long size() {
        return accepted - acknowledged;
    }

    /** Returns how long the oldest entry has waited. */
    long oldestNanos() {
        return groups.isEmpty() ? 0 : System.nanoTime() - groups.element().beganNanos;
    }

    /** Returns the equal entry into which this one can still be merged. */
    @Nullable
    E find(E entry) {
        return merging.get(entry);
    }

    /** Keeps an entry for which {@link #find} has nothing. */
    void add(E entry) {
        if (merging.isEmpty()) {
            groups.add(new Group());
        }
        merging.put(entry, entry);
        groups.getLast().end = ++accepted;
    }

    /** Keeps an entry that is sent after all earlier ones and before all later ones. */
    void append(E entry) {
        endMerging();
        if (groups.isEmpty() || groups.getLast().sent != null) {
            groups.add(new Group());
        }
        queue.add(entry);
        groups.getLast().end = ++accepted;
    }

    /** Lets all the entries so far leave. */
    void makeDue() {
        mergingIsDue = !merging.isEmpty();
    }

    /** Returns a future for all the entries so far. There must be one. */
    CompletableFuture<Void> whenSent() {
        Group last = groups.getLast();
        if (last.sent == null) {
            last.sent = new CompletableFuture<>();
        }
        return last.sent;
    }

    /** Returns the batch to send, which stays the same until it is acknowledged, or null if nothing is due. */
    @Nullable
    Batch<E> next() {
        if (batches.isEmpty()) {
            if (queue.isEmpty() && mergingIsDue) {
                endMerging();
            }
            if (!queue.isEmpty()) {
                cutBatch();
            }
        }
        return batches.peek();
    }

    /** Notes that Redis has the {@link #next} batch, and returns the futures that are to be completed. */
    List<CompletableFuture<Void>> acknowledge() {
        acknowledged += batches.remove().entries().size();
        List<CompletableFuture<Void>> served = new ArrayList<>(1);
        while (!groups.isEmpty() && groups.element().end <= acknowledged) {
            takeFuture(groups.remove(), served);
        }
        return served;
    }

    /** Notes that the {@link #next} batch has failed, and returns the futures that are to fail with it. */
    List<CompletableFuture<Void>> fail() {
        batches.addFirst(batches.remove().asRetry());
        List<CompletableFuture<Void>> waiting = new ArrayList<>(1);
        groups.forEach(group -> takeFuture(group, waiting));
        return waiting;
    }

    /** Cuts everything into batches, which fixes the writer id and number under which each entry is sent. */
    void cutAll() {
        endMerging();
        while (!queue.isEmpty()) {
            cutBatch();
        }
    }

    /** Gives the batches that are cut from now on a new writer id. */
    void renewWriterId() {
        writerId = UUID.randomUUID().toString();
    }

    private static void takeFuture(Group group, List<CompletableFuture<Void>> into) {
        if (group.sent != null) {
            into.add(group.sent);
            group.sent = null;
        }
    }

    private void endMerging() {
        if (!merging.isEmpty()) {
            List<E> entries = new ArrayList<>(merging.keySet());
            sink.sort(entries);
            queue.addAll(entries);
            merging = new HashMap<>();
            mergingIsDue = false;
        }
    }

    private void cutBatch() {
        Predicate<E> roomAfter = sink.newBatchLimit();
        List<E> entries = new ArrayList<>();
        E entry;
        do {
            entry = queue.remove();
            entries.add(entry);
        } while (roomAfter.test(entry) && !queue.isEmpty() && sink.canFollow(entry, queue.element()));
        batches.add(new Batch<>(writerId, ++lastSequence, List.copyOf(entries)));
    }
}
