/** Who in this process holds or awaits which lock. No I/O. */
@NullMarked
package dev.baton.engine.state;

import org.jspecify.annotations.NullMarked;
