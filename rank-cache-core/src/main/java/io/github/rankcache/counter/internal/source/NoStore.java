package io.github.rankcache.counter.internal.source;

import io.github.rankcache.counter.internal.layout.Claim;
import io.github.rankcache.internal.concurrent.StopToken;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The target of a counter whose totals live in Redis alone. Its sync only gives boards their points. */
public final class NoStore implements SyncTarget {

    private static final int BATCH_SIZE = 1000;

    @Override
    public void prepare(StopToken token) {}

    @Override
    public int batchSize() {
        return BATCH_SIZE;
    }

    @Override
    public Outcome add(Claim claim, StopToken token) {
        return new Taken(claim.token(), Set.of(), Set.of(), Map.of(), List.of());
    }
}
