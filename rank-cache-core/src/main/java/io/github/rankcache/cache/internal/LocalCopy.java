package io.github.rankcache.cache.internal;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One value in process, with what it has been decoded to. Callers share only what none of them can change. */
final class LocalCopy {
    /** Where the eviction policy's count of a key's reads stops. */
    private static final int FIRST_HITS = 15;

    private static final int LATER_ONE_IN = 32;

    private final Target target;
    private final Value value;
    private final long number;
    private final long era;
    private final long drops;
    private final long expires;
    private volatile @Nullable Decoded decoded;

    /** The first of {@link #decoded} that callers can share, kept here too to spare each hit a trip to memory. */
    private volatile @Nullable Decoder sharedAs;

    private @Nullable Object shared;

    /** Racy: a lost step only has one more hit recorded. */
    private int hits;

    /** A list with a link for each type that the value is read as; nearly always one. */
    private record Decoded(
            Decoder decoder,
            Sharing sharing,
            Object object,
            @Nullable Decoded next) {}

    LocalCopy(LocalCopies.Ticket ticket, Target target, Value value) {
        this.target = target;
        this.value = value;
        this.number = ticket.id() instanceof Long id ? id : 0;
        this.era = ticket.era();
        this.drops = ticket.drops();
        this.expires = ticket.expires();
    }

    /** For a copy whose key is a number: whether it is this one, and was read after so many drops. */
    boolean isOf(long key, long dropsSoFar) {
        return number == key && drops == dropsSoFar;
    }

    Target target() {
        return target;
    }

    boolean isCurrent(long eraNow, long nanos) {
        return era == eraNow && expires - nanos > 0;
    }

    /**
     * Picks the first hits and a sample of the rest. To record one, the eviction policy writes to memory that every
     * reader shares, which costs several times as much as the hit.
     */
    boolean isHitWorthRecording() {
        if (hits < FIRST_HITS) {
            hits++;
            return true;
        }
        return ThreadLocalRandom.current().nextInt(LATER_ONE_IN) == 0;
    }

    Optional<Object> read(Decoder decoder) {
        return Optional.of(sharedAs == decoder ? requireNonNull(shared) : prepare(decoder));
    }

    private Object prepare(Decoder decoder) {
        Decoded known = decoded;
        while (known != null && known.decoder() != decoder) {
            known = known.next();
        }
        if (known == null) {
            known = remember(decoder, decoder.decode(value, target));
        }
        return switch (known.sharing()) {
            case SAME -> known.object();
            case COPY -> requireNonNull(Sharing.copy(known.object()));
            case DECODE -> decoder.decode(value, target);
        };
    }

    private synchronized Decoded remember(Decoder decoder, Object object) {
        Decoded known = new Decoded(decoder, Sharing.of(object), object, decoded);
        decoded = known;
        if (sharedAs == null && known.sharing() == Sharing.SAME) {
            shared = object;
            sharedAs = decoder;
        }
        return known;
    }
}
