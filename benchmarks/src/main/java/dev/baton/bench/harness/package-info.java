/** Rounds, medians, targets and tables, for any kind of operation. */
@NullMarked
package dev.baton.bench.harness;

import org.jspecify.annotations.NullMarked;
