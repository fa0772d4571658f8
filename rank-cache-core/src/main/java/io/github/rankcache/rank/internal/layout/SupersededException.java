package io.github.rankcache.rank.internal.layout;

import io.github.rankcache.RankCacheException;
import org.springframework.core.NestedExceptionUtils;

/** A check cannot go on, as the definition has changed, another node has taken over, or Redis has lost the board. */
public final class SupersededException extends RankCacheException {

    private static final long serialVersionUID = 1L;

    public SupersededException() {
        super("The check was superseded by another, or Redis lost it");
    }

    public static boolean caused(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof SupersededException;
    }
}
