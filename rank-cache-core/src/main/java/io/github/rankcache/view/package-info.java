/** View counts that end up in SQL. Start at {@link io.github.rankcache.view.ViewCounter}. */
@NullMarked
package io.github.rankcache.view;

import org.jspecify.annotations.NullMarked;
