/** One checked connection to one Redis node. */
@NullMarked
package dev.baton.engine.connection;

import org.jspecify.annotations.NullMarked;
