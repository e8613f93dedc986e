/** Distributed locks, and the leases that they grant. */
@NullMarked
package dev.baton.lock;

import org.jspecify.annotations.NullMarked;
