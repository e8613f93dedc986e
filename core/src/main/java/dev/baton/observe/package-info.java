/** What a Baton is doing: events, its status, and who holds which lock. */
@NullMarked
package dev.baton.observe;

import org.jspecify.annotations.NullMarked;
