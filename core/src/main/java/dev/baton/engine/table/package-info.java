/** The store on Redis: the lock table, and this client's sessions in it. */
@NullMarked
package dev.baton.engine.table;

import org.jspecify.annotations.NullMarked;
