/** The ID generators' workloads. */
@NullMarked
package dev.baton.bench.id;

import org.jspecify.annotations.NullMarked;
