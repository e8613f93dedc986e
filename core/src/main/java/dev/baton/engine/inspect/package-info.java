/** Looks at a namespace from outside, without joining it. */
@NullMarked
package dev.baton.engine.inspect;

import org.jspecify.annotations.NullMarked;
