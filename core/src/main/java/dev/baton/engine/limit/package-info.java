/** The client's side of the rate limits. The arithmetic is in Lua. */
@NullMarked
package dev.baton.engine.limit;

import org.jspecify.annotations.NullMarked;
