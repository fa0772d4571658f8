package io.github.rankcache.cache.internal.local;

import static java.util.Objects.requireNonNull;

import io.github.rankcache.cache.internal.codec.Decoder;
import io.github.rankcache.cache.internal.codec.StoredValue;
import io.github.rankcache.cache.internal.keys.ResolvedKey;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One value in the heap, with what it has been decoded to. Callers share an object only if it is immutable. */
public final class LocalCopy {
    /** Caffeine's count of a key's reads stops at this number. */
    private static final int FIRST_HITS = 15;

    private static final int LATER_ONE_IN = 64;

    /** A copy holds the stored bytes and the decoded object, which as a map is about four times their size. */
    private static final int BYTES_PER_STORED_BYTE = 5;

    private final ResolvedKey key;
    private final StoredValue value;
    private final long expires;

    private volatile @Nullable Decoded decoded;

    /** Not thread-safe: a lost increment only causes one more hit to be recorded. */
    private int hits;

    /** A list with a link for each type that the value is read as; nearly always one. */
    private record Decoded(
            Decoder decoder,
            CopyStrategy strategy,
            Object object,
            @Nullable Decoded next) {}

    LocalCopy(ResolvedKey key, StoredValue value, long expires) {
        this.key = key;
        this.value = value;
        this.expires = expires;
    }

    public ResolvedKey key() {
        return key;
    }

    boolean isExpired(long nanos) {
        return expires - nanos <= 0;
    }

    /** Estimates the heap that it takes. */
    long bytes() {
        long stored = 0;
        for (byte[] part : value.parts()) {
            stored += part.length + Long.BYTES;
        }
        return key.bytes() + BYTES_PER_STORED_BYTE * stored;
    }

    /**
     * Picks the first hits and a sample of the rest. To record a hit, Caffeine writes to memory that every reader
     * shares, which costs as much as the hit itself.
     */
    boolean isHitWorthRecording() {
        if (hits < FIRST_HITS) {
            hits++;
            return true;
        }
        return ThreadLocalRandom.current().nextInt(LATER_ONE_IN) == 0;
    }

    public Object read(Decoder decoder) {
        Decoded known = decoded;
        while (known != null && known.decoder() != decoder) {
            known = known.next();
        }
        if (known == null) {
            known = remember(decoder, decoder.decode(value, key));
        }
        return switch (known.strategy()) {
            case SAME -> known.object();
            case COPY -> requireNonNull(CopyStrategy.copy(known.object()));
            case DECODE -> decoder.decode(value, key);
        };
    }

    private synchronized Decoded remember(Decoder decoder, Object object) {
        Decoded known = new Decoded(decoder, CopyStrategy.of(object), object, decoded);
        decoded = known;
        return known;
    }
}
