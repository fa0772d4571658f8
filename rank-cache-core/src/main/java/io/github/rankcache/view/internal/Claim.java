package io.github.rankcache.view.internal;

import java.util.Map;

/**
 * A batch of one shard's views on its way to the store.
 *
 * @param position the shard's, when the claim was read
 * @param previous the token of the batch that this one must follow
 * @param token random, so that no other history of the shard has it
 * @param time when it was made, in microseconds on Redis's clock
 */
record Claim(
        Keys.Shard shard,
        String position,
        long epoch,
        long seq,
        long previous,
        long token,
        long time,
        Map<String, Long> views) {}
