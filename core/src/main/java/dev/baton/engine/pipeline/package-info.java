/** Sends the batches for one node down one connection. */
@NullMarked
package dev.baton.engine.pipeline;

import org.jspecify.annotations.NullMarked;
