/** Puts one client together from the packages beneath. */
@NullMarked
package dev.baton.engine;

import org.jspecify.annotations.NullMarked;
