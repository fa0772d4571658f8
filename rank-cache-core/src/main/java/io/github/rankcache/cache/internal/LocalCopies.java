package io.github.rankcache.cache.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Timer;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The most-read values of one cache, in process. It holds nothing unless the cache is {@code local} and changes are
 * being heard.
 */
final class LocalCopies {
    private static final int STRIPES = 256;
    private static final int MOST_SLOTS = 1 << 16;
    private static final int HOTTEST = 10;
    private static final Duration LONGEST_TICK = Duration.ofMillis(100);

    private final boolean enabled;
    private final Timer timer;
    private final Duration tick;
    private final long lifeNanos;
    private final com.github.benmanes.caffeine.cache.Cache<Object, LocalCopy> copies;
    private final Policy<Object, LocalCopy> policy;

    /** Counts drops, so that a value which was read before one is not kept after it. */
    private final AtomicLongArray drops = new AtomicLongArray(STRIPES);

    /** Counts drops of everything. Each hit checks it, since they do not wait for an insert that is under way. */
    private final AtomicLong era = new AtomicLong();

    /**
     * The copies whose key is a number, by its low bits, which spares a hit three of its five trips to memory. A copy
     * found here counts only while nothing in its stripe has been dropped since it was read.
     */
    private final AtomicReferenceArray<@Nullable LocalCopy> numbered;

    private volatile boolean listening;
    private Runnable cancelTick = () -> {};

    /** Moved by the timer, since asking the system for the time costs as much as the rest of a hit. */
    private volatile long now = System.nanoTime();

    /** Taken before a read from Redis, and shown to keep its result. */
    record Ticket(Object id, long era, long drops, long expires) {}

    LocalCopies(CacheDefinition definition, Timer timer) {
        this.enabled = definition.local();
        this.timer = timer;
        this.tick = Collections.min(List.of(LONGEST_TICK, definition.localTtl().dividedBy(10)));
        this.lifeNanos = definition.localTtl().minus(tick).toNanos();
        int slots = enabled ? (int) Math.min(definition.localMaxSize(), MOST_SLOTS) : 1;
        this.numbered = new AtomicReferenceArray<>(Integer.highestOneBit(2 * slots - 1));
        this.copies = Caffeine.newBuilder()
                .maximumSize(definition.localMaxSize())
                .executor(Runnable::run)
                .<Object, LocalCopy>removalListener((id, copy, cause) -> {
                    if (id instanceof Long number) {
                        numbered.compareAndSet(slot(number), copy, null);
                    }
                })
                .build();
        this.policy = copies.policy();
    }

    /** Looks up a key as the caller gave it. One that is not valid is not found. */
    @Nullable
    LocalCopy find(@Nullable Object key) {
        if (!listening || key == null) {
            return null;
        }
        Object id = id(key);
        LocalCopy copy = id instanceof Long number ? findNumbered(number) : null;
        if (copy == null) {
            copy = policy.getIfPresentQuietly(id);
        }
        if (copy == null || !copy.isCurrent(era.get(), now)) {
            return null;
        }
        if (copy.isHitWorthRecording()) {
            var unused = copies.getIfPresent(id);
        }
        return copy;
    }

    private @Nullable LocalCopy findNumbered(Long number) {
        LocalCopy copy = numbered.get(slot(number));
        return copy != null && copy.isOf(number, drops.get(stripe(number))) ? copy : null;
    }

    @Nullable
    Ticket ticket(CacheKey key) {
        if (!enabled) {
            return null;
        }
        Object id = id(key);
        Ticket ticket = new Ticket(id, era.get(), drops.get(stripe(id)), now + lifeNanos);
        return listening ? ticket : null;
    }

    void keep(Ticket ticket, Target target, Value value) {
        copies.asMap().compute(ticket.id(), (id, old) -> {
            if (drops.get(stripe(id)) != ticket.drops()) {
                return old;
            }
            LocalCopy copy = new LocalCopy(ticket, target, value);
            if (id instanceof Long number) {
                numbered.set(slot(number), copy);
            }
            return copy;
        });
    }

    void drop(CacheKey key) {
        if (enabled) {
            Object id = id(key);
            drops.incrementAndGet(stripe(id));
            copies.invalidate(id);
        }
    }

    void dropAll() {
        era.incrementAndGet();
        copies.invalidateAll();
    }

    /** Starts afresh, as messages may have been lost. */
    synchronized void setListening(boolean heard) {
        listening = false;
        cancelTick.run();
        dropAll();
        if (heard && enabled) {
            now = System.nanoTime();
            listening = true;
            keepTime();
        }
    }

    private synchronized void keepTime() {
        now = System.nanoTime();
        cancelTick.run();
        if (listening) {
            cancelTick = timer.after(tick, this::keepTime);
        }
    }

    boolean isListening() {
        return listening;
    }

    long size() {
        return copies.estimatedSize();
    }

    List<String> hottest() {
        return policy.eviction().orElseThrow().hottest(HOTTEST).values().stream()
                .map(copy -> String.join(", ", copy.target().key().parts()))
                .toList();
    }

    private int slot(Long number) {
        return number.hashCode() & (numbered.length() - 1);
    }

    private static int stripe(Object id) {
        return id.hashCode() & (STRIPES - 1);
    }

    /** Returns one form for all spellings of a key. Numbers stay numbers, so that a hit makes no text. */
    private static Object id(Object key) {
        if (key instanceof Long) {
            return key;
        }
        if (key instanceof Integer number) {
            return number.longValue();
        }
        if (key instanceof CacheKey several) {
            return several.parts().size() == 1 ? id(several.parts().get(0)) : several;
        }
        String text = key instanceof String string ? string : Ids.text(key, "key");
        return isLong(text) ? (Object) Long.valueOf(text) : text;
    }

    private static boolean isLong(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int digits = text.length() - first;
        if (digits < 1 || digits > 19 || (text.charAt(first) == '0' && text.length() > 1)) {
            return false;
        }
        for (int i = first; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return digits < 19 || new BigInteger(text).bitLength() < Long.SIZE;
    }
}
