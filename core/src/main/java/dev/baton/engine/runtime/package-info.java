/** The clock, threads and logging of one client. */
@NullMarked
package dev.baton.engine.runtime;

import org.jspecify.annotations.NullMarked;
