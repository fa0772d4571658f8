package io.github.rankcache.cache.internal;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One value in process, with what it has been decoded to. Callers share only what none of them can change. */
final class LocalCopy {
    private final Target target;
    private final Value value;
    private final long expires;
    private volatile @Nullable Decoded decoded;

    /** A list with a link for each type that the value is read as; nearly always one. */
    private record Decoded(
            Decoder decoder,
            Sharing sharing,
            Optional<Object> object,
            @Nullable Decoded next) {}

    LocalCopy(Target target, Value value, long expires) {
        this.target = target;
        this.value = value;
        this.expires = expires;
    }

    Target target() {
        return target;
    }

    long expires() {
        return expires;
    }

    Optional<Object> read(Decoder decoder) {
        Decoded known = decoded;
        while (known != null && known.decoder() != decoder) {
            known = known.next();
        }
        if (known == null) {
            Object object = decoder.decode(value, target);
            known = new Decoded(decoder, Sharing.of(object), Optional.of(object), decoded);
            decoded = known;
        }
        if (known.sharing() == Sharing.SAME) {
            return known.object();
        }
        return known.sharing() == Sharing.COPY
                ? known.object().map(Sharing::copy)
                : Optional.of(decoder.decode(value, target));
    }
}
