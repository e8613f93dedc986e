/** Rate limits that hold across processes. */
@NullMarked
package dev.baton.limit;

import org.jspecify.annotations.NullMarked;
