package io.github.rankcache.rank.internal.write;

import io.github.rankcache.rank.internal.layout.Generation;
import io.github.rankcache.rank.internal.window.Bucket;
import io.github.rankcache.rank.internal.window.BucketUnit;
import io.github.rankcache.rank.internal.window.Window;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * A generation's buckets as they stand at one moment: which are kept, and which an event belongs to. For one thread.
 */
final class KeptBuckets {
    /** Notes are by the second, and rarely reach further back than this. */
    private static final long NOTED_SECONDS = 3600;

    private final Generation generation;
    private final Map<BucketUnit, Long> keptFrom = new EnumMap<>(BucketUnit.class);
    private final long exactFrom;
    private long lastSecond = -1;
    private long lastGroup;

    KeptBuckets(Generation generation, long now) {
        this.generation = generation;
        boolean decays = generation.windows().keySet().stream().anyMatch(Window.Decay.class::isInstance);
        this.exactFrom = decays ? 0 : generation.rules().sources().events() ? now - NOTED_SECONDS : Long.MAX_VALUE;
        for (BucketUnit unit : BucketUnit.values()) {
            if (generation.reach(unit) > 0) {
                keptFrom.put(unit, generation.keptFrom(unit, now));
            }
        }
    }

    List<Bucket> buckets(long second) {
        List<Bucket> buckets = new ArrayList<>(keptFrom.size());
        keptFrom.forEach((unit, from) -> {
            if (second >= from) {
                buckets.add(new Bucket(unit, unit.index(second, generation.zone())));
            }
        });
        return buckets;
    }

    /**
     * Returns the earliest second that no bucket, window or note tells apart from this one. Events that share it are
     * sent as one group.
     */
    long timeGroup(long second) {
        if (second >= exactFrom) {
            return second;
        }
        if (second != lastSecond) {
            lastSecond = second;
            lastGroup = 0;
            for (Bucket bucket : buckets(second)) {
                lastGroup = Math.max(lastGroup, bucket.unit().start(bucket.index(), generation.zone()));
            }
        }
        return lastGroup;
    }
}
