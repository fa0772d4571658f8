/** Real servers, faults and clocks for the tests of every module. */
@NullMarked
package io.github.rankcache.testing;

import org.jspecify.annotations.NullMarked;
