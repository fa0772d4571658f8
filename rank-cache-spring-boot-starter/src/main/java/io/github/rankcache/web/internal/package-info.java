/** The servlet filter that counts views. Not API. */
@NullMarked
package io.github.rankcache.web.internal;

import org.jspecify.annotations.NullMarked;
