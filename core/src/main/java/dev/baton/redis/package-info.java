/** The port: all that Baton asks of a Redis client. */
@NullMarked
package dev.baton.redis;

import org.jspecify.annotations.NullMarked;
