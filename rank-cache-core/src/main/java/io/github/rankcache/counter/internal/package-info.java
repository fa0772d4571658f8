/** How counts are written, read and synced. A view counter adds visitors and days. Not API. */
@NullMarked
package io.github.rankcache.counter.internal;

import org.jspecify.annotations.NullMarked;
