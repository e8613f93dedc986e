/** The rate limiters' workloads. */
@NullMarked
package dev.baton.bench.limit;

import org.jspecify.annotations.NullMarked;
