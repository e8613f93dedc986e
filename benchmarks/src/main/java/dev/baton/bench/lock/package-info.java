/** The workloads and contenders of the exclusive lock. */
@NullMarked
package dev.baton.bench.lock;

import org.jspecify.annotations.NullMarked;
