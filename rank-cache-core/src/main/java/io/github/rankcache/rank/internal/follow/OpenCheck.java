package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.rank.internal.layout.Generation;
import java.time.Clock;

/**
 * What stays the same throughout one check of a board.
 *
 * @param name tells it from other checks in the {@link FollowState}
 * @param until the epoch second before which events come from the source
 * @param isBuilding whether the generation has never been read, so that the daily tables are all that is known of views
 * @param historyFrom the first day, since 1970, for which the daily tables have every view
 */
record OpenCheck(
        StopToken stop,
        Clock clock,
        Generation generation,
        String name,
        long now,
        long until,
        boolean isBuilding,
        long historyFrom) {}
