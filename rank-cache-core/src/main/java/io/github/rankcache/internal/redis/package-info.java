/** The one way to Redis: scripts, deadlines, outages, shared round trips and leases. Not API. */
@NullMarked
package io.github.rankcache.internal.redis;

import org.jspecify.annotations.NullMarked;
