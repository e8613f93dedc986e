/**
 * A client's side of the lock table: what it holds, what it awaits and how long it may trust that.
 */
@NullMarked
package dev.baton.engine.table;

import org.jspecify.annotations.NullMarked;
