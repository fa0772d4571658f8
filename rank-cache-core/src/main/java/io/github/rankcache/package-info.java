/**
 * Rankings, view counts, preloaded caches, locks and delayed tasks on Redis.
 *
 * <p>Throughout the API, an id or scope is a {@code CharSequence}, a whole number, a {@code UUID} or an enum, of 1 to
 * 512 characters, and {@code 42} is the same as {@code "42"}. Misuse throws {@link java.lang.IllegalArgumentException};
 * a failure of Redis or SQL, {@link io.github.rankcache.RankCacheException}. Everything is thread-safe. Interfaces that
 * an application implements say so; the others may gain methods. A package named {@code internal} is not API.
 */
@NullMarked
package io.github.rankcache;

import org.jspecify.annotations.NullMarked;
