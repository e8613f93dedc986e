/** Real Redis servers and child JVMs for tests, and faults on demand. All of it on loopback. */
@NullMarked
package dev.baton.testkit;

import org.jspecify.annotations.NullMarked;
