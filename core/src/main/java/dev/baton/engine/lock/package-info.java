/** The calling styles of a lock, on top of the lock table. */
@NullMarked
package dev.baton.engine.lock;

import org.jspecify.annotations.NullMarked;
