/** Holds another library's key beside a lock, during a migration. */
@NullMarked
package dev.baton.engine.bridge;

import org.jspecify.annotations.NullMarked;
