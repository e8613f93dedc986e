/** Runs each firing of a schedule in one process. */
@NullMarked
package dev.baton.spring.jobs;

import org.jspecify.annotations.NullMarked;
