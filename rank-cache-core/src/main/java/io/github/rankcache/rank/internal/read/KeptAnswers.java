package io.github.rankcache.rank.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.internal.read.WindowRead.Result;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The latest answers of all boards of a node, to repeat when a read fails or within {@code local-ttl}. They are bounded
 * in bytes and in age.
 */
public final class KeptAnswers {
    private static final Duration MAX_AGE = Duration.ofHours(1);
    private static final int HEAP_PARTS = 32;

    private final Cache<Key, Kept> answers;

    private record Key(String board, WindowRead read) {}

    /** An answer. Without {@code freshness}, it is repeated only when a read fails. */
    record Kept(Result answer, @Nullable Freshness freshness) {}

    /**
     * What {@code local-ttl} needs to know of an answer.
     *
     * @param askedAtMillis when its read began
     * @param renewing set once a renewal has begun
     */
    record Freshness(long askedAtMillis, AtomicBoolean renewing) {}

    public KeptAnswers(Clock clock, long heapBytes) {
        this.answers = Caffeine.newBuilder()
                .maximumWeight(heapBytes / HEAP_PARTS)
                .weigher(KeptAnswers::weigh)
                .expireAfterWrite(MAX_AGE)
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
                .executor(Runnable::run)
                .build();
    }

    public void clear() {
        answers.invalidateAll();
    }

    void keep(String board, WindowRead read, Kept answer) {
        answers.put(new Key(board, read), answer);
    }

    @Nullable
    Result find(String board, WindowRead read) {
        Kept kept = findKept(board, read);
        return kept == null ? null : kept.answer();
    }

    @Nullable
    Kept findKept(String board, WindowRead read) {
        return answers.getIfPresent(new Key(board, read));
    }

    private static int weigh(Key key, Kept kept) {
        long bytes = 320 + bytes(key.read().scope()) + bytes(key.read().ids());
        for (RankEntry entry : kept.answer().entries()) {
            bytes += 50 + bytes(entry.id()) + (entry.details().isEmpty() ? 0 : bytes(entry.details()));
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }

    /** Estimates the heap that a JSON value takes. */
    private static long bytes(@Nullable Object value) {
        long bytes = 48;
        if (value instanceof String text) {
            bytes += 2L * text.length();
        } else if (value instanceof Map<?, ?> map) {
            bytes += 120;
            for (Map.Entry<?, ?> field : map.entrySet()) {
                bytes += 48 + bytes(field.getKey()) + bytes(field.getValue());
            }
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                bytes += 8 + bytes(element);
            }
        } else if (value instanceof byte[] binary) {
            bytes += binary.length;
        }
        return bytes;
    }
}
