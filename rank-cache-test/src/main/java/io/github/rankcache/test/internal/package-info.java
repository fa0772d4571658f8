/** Not API. */
@NullMarked
package io.github.rankcache.test.internal;

import org.jspecify.annotations.NullMarked;
