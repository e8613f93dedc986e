/** Cached values, and the locks that their loaders take. */
@NullMarked
package dev.baton.engine.cache;

import org.jspecify.annotations.NullMarked;
