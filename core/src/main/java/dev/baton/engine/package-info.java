/** What every part of the engine shares: its threads, its timing and its checks. */
@NullMarked
package dev.baton.engine;

import org.jspecify.annotations.NullMarked;
