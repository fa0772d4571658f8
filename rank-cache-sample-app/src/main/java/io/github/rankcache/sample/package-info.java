/**
 * Offcuts, a small blog on rank-cache. Read {@code application.yml} first, then {@code Comments}, {@code Posts} and the
 * templates.
 */
@NullMarked
package io.github.rankcache.sample;

import org.jspecify.annotations.NullMarked;
