package io.github.rankcache.rank.internal.read;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.RedisUnavailableException;
import io.github.rankcache.rank.internal.read.WindowRead.Result;
import io.github.rankcache.rank.internal.window.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Callers gather for only a moment, so each test keeps them calling until many have shared an answer. */
class SharedAnswersTests {
    private final SharedAnswers answers = new SharedAnswers();
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong shared = new AtomicLong();

    @Test
    void anAnswerHasTheWritesBeforeItsCallAndIsForTheSameRequest() {
        keepCalling(() -> writeAndRead(3), () -> writeAndRead(5));
    }

    @Test
    void aTransactionNeitherGivesNorTakesAnAnswer() {
        keepCalling(() -> writeAndRead(3), () -> {
            TransactionSynchronizationManager.setActualTransactionActive(true);
            Result uncommitted = new Result(-1, 0, List.of());
            assertThat(ask(3, () -> uncommitted)).isSameAs(uncommitted);
        });
    }

    @Test
    void aCallerWhoIsInterruptedSpoilsNobodyElsesAnswer() {
        AtomicLong reads = new AtomicLong();
        keepCalling(() -> writeAndRead(3), () -> {
            try {
                ask(3, () -> {
                    Thread.currentThread().interrupt();
                    if (reads.incrementAndGet() % 2 == 0) {
                        throw new RankCacheException("Interrupted while waiting");
                    }
                    return new Result(-1, 0, List.of());
                });
            } catch (RankCacheException e) {
                assertThat(Thread.currentThread().isInterrupted()).isTrue();
            }
            Thread.interrupted();
        });
    }

    @Test
    void aFailureIsSharedAsItsKind() {
        keepCalling(() -> assertThatThrownBy(() -> ask(3, () -> {
                    throw new RedisUnavailableException("away");
                }))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessage("away"));
    }

    @Test
    void aBugIsNotPassedOffAsAnOutage() {
        keepCalling(
                () -> writeAndRead(5),
                () -> assertThatThrownBy(() -> ask(3, () -> {
                            LockSupport.parkNanos(50_000);
                            throw new IllegalStateException("bug");
                        }))
                        .isInstanceOf(IllegalStateException.class));
    }

    private void writeAndRead(int count) {
        long written = writes.incrementAndGet();

        Result answer = ask(count, () -> new Result(writes.get(), count, List.of()));

        assertThat(answer.size()).isGreaterThanOrEqualTo(written);
        assertThat(answer.offset()).isEqualTo(count);
    }

    private Result ask(int count, Supplier<Result> read) {
        AtomicBoolean own = new AtomicBoolean();
        try {
            return answers.answer(
                    new WindowRead("", Window.parse("all").orElseThrow(), "top", 0, count, List.of()), () -> {
                        own.set(true);
                        Result answer = read.get();
                        // The reply's way back.
                        LockSupport.parkNanos(50_000);
                        return answer;
                    });
        } finally {
            shared.addAndGet(own.get() ? 0 : 1);
        }
    }

    /** Runs each kind of caller on four threads. */
    private void keepCalling(Runnable... callers) {
        AtomicBoolean enough = new AtomicBoolean();
        List<CompletableFuture<Void>> threads = new ArrayList<>();
        for (int i = 0; i < 4 * callers.length; i++) {
            Runnable caller = callers[i % callers.length];
            threads.add(CompletableFuture.runAsync(
                    () -> {
                        while (!enough.get()) {
                            caller.run();
                        }
                    },
                    work -> new Thread(work).start()));
        }
        try {
            eventually().until(() -> shared.get() > 2000 || threads.stream().anyMatch(CompletableFuture::isDone));
        } finally {
            enough.set(true);
        }
        threads.forEach(CompletableFuture::join);
    }
}
