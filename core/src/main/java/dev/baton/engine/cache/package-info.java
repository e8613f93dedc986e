/** Cached values on the lane, and their loaders under the table's locks. */
@NullMarked
package dev.baton.engine.cache;

import org.jspecify.annotations.NullMarked;
