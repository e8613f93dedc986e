/** The benchmark's command line. */
@NullMarked
package dev.baton.bench;

import org.jspecify.annotations.NullMarked;
