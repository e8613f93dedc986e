/** The ID generators, on top of the lock table. */
@NullMarked
package dev.baton.engine.id;

import org.jspecify.annotations.NullMarked;
