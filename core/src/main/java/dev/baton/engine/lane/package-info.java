/** Carries script calls to the right Redis node, many to a round trip. */
@NullMarked
package dev.baton.engine.lane;

import org.jspecify.annotations.NullMarked;
