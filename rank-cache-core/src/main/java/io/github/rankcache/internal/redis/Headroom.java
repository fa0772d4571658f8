package io.github.rankcache.internal.redis;

import io.github.rankcache.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps one entry's background work from filling Redis. The last 5% of {@code maxmemory}, or 64 MB if that is less, are
 * left to the host and to callers' writes. The more room there is, the less often it looks.
 */
public final class Headroom {
    private static final Script LOOK = Script.load(Headroom.class, "headroom.lua");
    private static final long BYTES_PER_SLICE = 4 << 20;
    private static final int MOST_SLICES = 100;

    private final Redis redis;
    private final AtomicLong slicesLeft = new AtomicLong();
    private volatile Deadline nextLook = Deadline.after(Duration.ZERO);
    private volatile boolean lacking;

    public Headroom(Redis redis) {
        this.redis = redis;
    }

    /**
     * Comes before a slice of work, and throws a failure for which {@link Redis#isFull} holds if there is no room.
     *
     * @param key has a hash tag, and is on the server that will be written
     */
    public void require(String key) {
        if (slicesLeft.decrementAndGet() < 0 || nextLook.hasPassed()) {
            lacking = true;
            long spare = redis.call(LOOK.command().key(key + ":headroom")).whole(0);
            lacking = false;
            nextLook = Deadline.after(Duration.ofSeconds(1));
            slicesLeft.set(Math.min(spare / BYTES_PER_SLICE, MOST_SLICES));
        }
    }

    /** Tells whether the last look failed. */
    public boolean isLacking() {
        return lacking;
    }
}
