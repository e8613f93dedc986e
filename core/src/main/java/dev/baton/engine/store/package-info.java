/** What locks need from the server that keeps them. */
@NullMarked
package dev.baton.engine.store;

import org.jspecify.annotations.NullMarked;
