/** Counting the views of a servlet application's pages. */
@NullMarked
package io.github.rankcache.web;

import org.jspecify.annotations.NullMarked;
