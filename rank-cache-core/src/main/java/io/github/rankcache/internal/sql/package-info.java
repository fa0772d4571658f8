/** The one way to the host's databases. Not API. */
@NullMarked
package io.github.rankcache.internal.sql;

import org.jspecify.annotations.NullMarked;
