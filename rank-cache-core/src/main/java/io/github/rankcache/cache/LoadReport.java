package io.github.rankcache.cache;

import java.time.Duration;

/**
 * What a reload did.
 *
 * @param loaded the keys that the source has rows for; all the rows of one list or set count as one
 * @param removed the keys that were deleted because their rows are gone
 * @param skipped the rows left out because their key was null or unusable, they held nothing, or they equalled another
 * @param took the time from the first read to the last removal
 */
public record LoadReport(long loaded, long removed, long skipped, Duration took) {}
