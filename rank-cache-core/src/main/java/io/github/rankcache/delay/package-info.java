/** Tasks that run later, on one node. Start at {@link io.github.rankcache.delay.DelayedTasks}. */
@NullMarked
package io.github.rankcache.delay;

import org.jspecify.annotations.NullMarked;
