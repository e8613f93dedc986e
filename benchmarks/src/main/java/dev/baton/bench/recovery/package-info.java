/** What a restart or a failover of Redis costs. */
@NullMarked
package dev.baton.bench.recovery;

import org.jspecify.annotations.NullMarked;
