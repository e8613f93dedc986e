/** Jobs that run once for each scheduled time. */
@NullMarked
package dev.baton.engine.job;

import org.jspecify.annotations.NullMarked;
