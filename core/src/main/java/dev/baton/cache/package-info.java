/** A cache in Redis, whose misses are loaded by one process at a time. */
@NullMarked
package dev.baton.cache;

import org.jspecify.annotations.NullMarked;
