package io.github.rankcache;

import org.jspecify.annotations.Nullable;

/** Redis, the database or one of the application's own beans failed, or did not answer in time. */
public class RankCacheException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates a failure with no cause. */
    public RankCacheException(String message) {
        super(message);
    }

    /** Creates a failure caused by another. */
    public RankCacheException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
