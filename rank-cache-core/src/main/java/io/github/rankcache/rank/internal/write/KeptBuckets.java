package io.github.rankcache.rank.internal.write;

import static java.util.Objects.requireNonNull;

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
public final class KeptBuckets {
    private final Generation generation;
    private final Map<BucketUnit, Long> keptFrom = new EnumMap<>(BucketUnit.class);
    private final boolean decays;
    private long lastSecond = -1;
    private long lastGroup;

    public KeptBuckets(Generation generation, long now) {
        this.generation = generation;
        this.decays = generation.windows().keySet().stream().anyMatch(Window.Decay.class::isInstance);
        for (BucketUnit unit : BucketUnit.values()) {
            if (generation.reach(unit) > 0) {
                keptFrom.put(unit, generation.keptFrom(unit, now));
            }
        }
    }

    long keptFrom(BucketUnit unit) {
        return requireNonNull(keptFrom.get(unit));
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
     * Returns the earliest second that no bucket or window tells apart from this one. Events that share it are sent as
     * one group.
     */
    public long timeGroup(long second) {
        if (decays) {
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
