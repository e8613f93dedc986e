/**
 * The seeded fault run. Worker JVMs run workloads and keep journals, a nemesis breaks things, and
 * invariants judge the history. To cover another primitive, write a {@code Workload} and list it in
 * {@code Plan}.
 */
@NullMarked
package dev.baton.chaos;

import org.jspecify.annotations.NullMarked;
