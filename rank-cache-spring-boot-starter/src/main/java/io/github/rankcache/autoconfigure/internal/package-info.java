/** Strict binding, and what the auto-configurations share. Not API. */
@NullMarked
package io.github.rankcache.autoconfigure.internal;

import org.jspecify.annotations.NullMarked;
