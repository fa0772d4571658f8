package io.github.rankcache.counter.internal.layout;

import java.time.LocalDate;
import java.util.Map;
import java.util.Set;

/**
 * A batch of one shard's amounts on its way to the store. What it holds never changes.
 *
 * @param isNew false if the claim was open already, because another node or an earlier sync made it
 * @param position the shard's position when the claim was read
 * @param previous the token of the batch that this one must follow
 * @param token random, so that no other history of the shard has it
 * @param time when it was made, in microseconds on Redis's clock
 * @param amounts by id: of either sign, or 0
 * @param days the same amounts by day, as far as their days are known
 * @param minutes the same by the minute since 1970, for those amounts that give boards points
 * @param resets the ids that start from nothing; their amounts are 0
 */
public record Claim(
        Shard shard,
        boolean isNew,
        String position,
        long epoch,
        long seq,
        long previous,
        long token,
        long time,
        Map<String, Long> amounts,
        Map<String, Map<LocalDate, Long>> days,
        Map<String, Map<Long, Long>> minutes,
        Set<String> resets) {}
