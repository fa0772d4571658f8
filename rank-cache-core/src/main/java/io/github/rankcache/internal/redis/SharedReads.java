package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.Futures;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Lets callers who read at the same time share a round trip. One is in flight at a time; whoever comes meanwhile joins
 * the next, and equal questions in it are asked once. Nobody joins a trip that has left, so an answer is never older
 * than its question.
 *
 * <p>There is no sender thread: the caller who finds it idle sends, and each reply sends the next trip.
 *
 * @param <Q> a question, with equals and hashCode
 * @param <A> its answer, shared by all who asked
 */
public final class SharedReads<Q, A> {
    private final int maxPerTrip;
    private final Function<List<Q>, CompletableFuture<List<A>>> fetch;
    private final Map<Q, CompletableFuture<A>> waiting = new LinkedHashMap<>();
    private boolean inFlight;

    /** {@code fetch} must not block, and answers in the order asked. */
    public SharedReads(int maxPerTrip, Function<List<Q>, CompletableFuture<List<A>>> fetch) {
        this.maxPerTrip = maxPerTrip;
        this.fetch = fetch;
    }

    public CompletableFuture<A> ask(Q question) {
        CompletableFuture<A> answer;
        synchronized (this) {
            answer = waiting.computeIfAbsent(question, unused -> new CompletableFuture<>());
            if (inFlight) {
                return answer;
            }
            inFlight = true;
        }
        sendWaiting();
        return answer;
    }

    private void sendWaiting() {
        while (true) {
            List<Q> questions = new ArrayList<>();
            List<CompletableFuture<A>> answers = new ArrayList<>();
            if (!takeTrip(questions, answers)) {
                return;
            }
            CompletableFuture<List<A>> trip = Futures.attempt(() -> fetch.apply(questions));
            // A trip that ends at once goes round this loop, which keeps the stack flat.
            boolean ended = trip.isDone();
            Runnable next = ended ? () -> {} : this::sendWaiting;
            Futures.whenDone(
                    trip,
                    found -> {
                        // Redis works on the next trip while these callers are woken.
                        next.run();
                        for (int i = 0; i < answers.size(); i++) {
                            answers.get(i).complete(found.get(i));
                        }
                    },
                    failure -> {
                        answers.forEach(answer -> answer.completeExceptionally(failure));
                        next.run();
                    });
            if (!ended) {
                return;
            }
        }
    }

    private synchronized boolean takeTrip(List<Q> questions, List<CompletableFuture<A>> answers) {
        Iterator<Map.Entry<Q, CompletableFuture<A>>> entries =
                waiting.entrySet().iterator();
        while (entries.hasNext() && questions.size() < maxPerTrip) {
            Map.Entry<Q, CompletableFuture<A>> entry = entries.next();
            questions.add(entry.getKey());
            answers.add(entry.getValue());
            entries.remove();
        }
        inFlight = !questions.isEmpty();
        return inFlight;
    }
}
