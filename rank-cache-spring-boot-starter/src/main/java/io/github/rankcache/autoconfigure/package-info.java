/** Sets the library up from {@code rankcache.*} properties. The properties are the API; these classes are not. */
@NullMarked
package io.github.rankcache.autoconfigure;

import org.jspecify.annotations.NullMarked;
