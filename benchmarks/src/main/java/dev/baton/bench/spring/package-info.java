/** The annotations' workloads. */
@NullMarked
package dev.baton.bench.spring;

import org.jspecify.annotations.NullMarked;
