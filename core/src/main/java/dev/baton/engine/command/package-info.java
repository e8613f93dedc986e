/** Queues commands, sends them in batches, and resends them. */
@NullMarked
package dev.baton.engine.command;

import org.jspecify.annotations.NullMarked;
