/** Finds the primaries, and confirms that they still are. */
@NullMarked
package dev.baton.engine.topology;

import org.jspecify.annotations.NullMarked;
