package io.github.rankcache.cache;

import java.time.Duration;

public record LoadReport(long loaded, long removed, long skipped, Duration took) {}
