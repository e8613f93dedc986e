/** The ways to take a lock, and who owns each lease. It works on any store. */
@NullMarked
package dev.baton.engine.lock;

import org.jspecify.annotations.NullMarked;
