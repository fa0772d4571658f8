package io.github.rankcache.rank.internal.read;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.job.Jobs;
import io.github.rankcache.internal.support.BindableRow;
import io.github.rankcache.internal.transaction.HostTransaction;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.internal.definition.BoardDefinition;
import io.github.rankcache.rank.internal.read.KeptAnswers.Freshness;
import io.github.rankcache.rank.internal.read.KeptAnswers.Kept;
import io.github.rankcache.rank.internal.read.WindowRead.Result;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a board's answers for its {@code local-ttl}. An answer that is read in the second half of that time is
 * renewed in the background, so the readers of a popular list never wait for Redis.
 */
public final class LocalAnswers {
    private static final Log log = LogFactory.getLog(LocalAnswers.class);

    /** Each renewal takes a thread. When all are taken, the answer's next reader tries again. */
    private static final int MAX_RENEWALS = 4;

    private final BoardDefinition board;
    private final long ttlMillis;
    private final KeptAnswers kept;
    private final DegradedReads partial;
    private final Clock clock;
    private final Jobs jobs;
    private final Semaphore renewals = new Semaphore(MAX_RENEWALS);

    /** Takes a board that sets {@code local-ttl}, and its reads that lacked rows or counts. */
    public LocalAnswers(BoardDefinition board, KeptAnswers kept, DegradedReads partial, Clock clock, Jobs jobs) {
        this.board = board;
        this.ttlMillis = requireNonNull(board.localTtl()).toMillis();
        this.kept = kept;
        this.partial = partial;
        this.clock = clock;
        this.jobs = jobs;
    }

    /** Returns the last answer if it is recent enough, and otherwise that of {@code read}. */
    Result answer(WindowRead request, Supplier<Result> read) {
        Kept last = kept.findKept(board.name(), request);
        Freshness freshness = last == null ? null : last.freshness();
        long age = freshness == null ? -1 : clock.millis() - freshness.askedAtMillis();
        if (last == null || freshness == null || age < 0 || age >= ttlMillis) {
            return copyOf(HostTransaction.isActive() ? readInTransaction(request, read) : readAndKeep(request, read));
        }
        if (age >= ttlMillis / 2 && !freshness.renewing().get()) {
            renew(request, freshness.renewing(), read);
        }
        return freshness.changeable() ? copyOf(last.answer()) : last.answer();
    }

    /** A transaction may see rows that it has not committed, so the answer to repeat is read outside it. */
    private Result readInTransaction(WindowRead request, Supplier<Result> read) {
        Result answer = read.get();
        renew(request, new AtomicBoolean(), read);
        return answer;
    }

    /** A renewal that fails is not retried. The answer runs out, and its next reader meets the failure. */
    private void renew(WindowRead request, AtomicBoolean renewing, Supplier<Result> read) {
        if (!renewals.tryAcquire()) {
            return;
        }
        if (renewing.getAndSet(true)) {
            renewals.release();
            return;
        }
        Futures.whenDone(jobs.submit(() -> readAndKeep(request, read)), answer -> renewals.release(), failure -> {
            renewals.release();
            log.debug("Could not renew an answer of board " + board.name(), failure);
        });
    }

    private Result readAndKeep(WindowRead request, Supplier<Result> read) {
        long askedAt = clock.millis();
        long partialBefore = partial.count();
        Result answer = read.get();
        // An answer that lacks rows or counts must not outlast the outage that caused it.
        boolean whole = partial.count() == partialBefore;
        Freshness freshness = whole ? new Freshness(askedAt, isChangeable(answer), new AtomicBoolean()) : null;
        kept.keep(board.name(), request, new Kept(answer, freshness));
        return answer;
    }

    /**
     * Returns an answer that shares nothing changeable with this one. Its list and its rows are unmodifiable anyway.
     */
    Result copyOf(Result answer) {
        if (!isChangeable(answer)) {
            return answer;
        }
        return new Result(
                answer.size(),
                answer.offset(),
                answer.entries().stream()
                        .map(entry -> new RankEntry(
                                entry.rank(),
                                entry.id(),
                                entry.score(),
                                new BindableRow(copyFields(entry.details()), board.binder())))
                        .toList());
    }

    private static boolean isChangeable(Result answer) {
        return answer.entries().stream()
                .flatMap(entry -> entry.details().values().stream())
                .anyMatch(value -> value instanceof Map
                        || value instanceof Collection
                        || value instanceof byte[]
                        || value instanceof Date);
    }

    private static <K> Map<K, Object> copyFields(Map<K, ?> fields) {
        Map<K, Object> copy = new LinkedHashMap<>();
        fields.forEach((name, value) -> copy.put(name, copyValue(value)));
        return copy;
    }

    @SuppressWarnings("JavaUtilDate") // An application's own registry may give any value.
    private static @Nullable Object copyValue(@Nullable Object value) {
        if (value instanceof Map<?, ?> fields) {
            return copyFields(fields);
        }
        if (value instanceof Collection<?> elements) {
            Collection<@Nullable Object> copy = value instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
            elements.forEach(element -> copy.add(copyValue(element)));
            return copy;
        }
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof Date date ? date.clone() : value;
    }
}
