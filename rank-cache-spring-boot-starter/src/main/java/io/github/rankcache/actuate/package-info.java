/** Meters, health and the endpoint, each set up only if the host has Micrometer or Actuator. */
@NullMarked
package io.github.rankcache.actuate;

import org.jspecify.annotations.NullMarked;
