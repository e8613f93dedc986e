/** Keeps a subscription open on each primary. */
@NullMarked
package dev.baton.engine.pubsub;

import org.jspecify.annotations.NullMarked;
