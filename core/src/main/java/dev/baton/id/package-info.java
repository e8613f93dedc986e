/** Generators of IDs that do not repeat. */
@NullMarked
package dev.baton.id;

import org.jspecify.annotations.NullMarked;
