/** Baton on Jedis. */
@NullMarked
package dev.baton.jedis;

import org.jspecify.annotations.NullMarked;
