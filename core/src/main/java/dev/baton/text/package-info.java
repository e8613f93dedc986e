/** How Baton reads and writes times and users' text, for tools that should do the same. */
@NullMarked
package dev.baton.text;

import org.jspecify.annotations.NullMarked;
