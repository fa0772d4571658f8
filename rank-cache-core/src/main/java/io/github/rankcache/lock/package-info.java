/** Locks shared by all nodes. Start at {@link io.github.rankcache.lock.LockService}. */
@NullMarked
package io.github.rankcache.lock;

import org.jspecify.annotations.NullMarked;
