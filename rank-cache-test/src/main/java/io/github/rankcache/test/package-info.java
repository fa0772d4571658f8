/** Support for the tests of an application that uses rank-cache. */
@NullMarked
package io.github.rankcache.test;

import org.jspecify.annotations.NullMarked;
