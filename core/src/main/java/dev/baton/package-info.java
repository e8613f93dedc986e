/** Where a program starts: {@link dev.baton.Baton}, and the exceptions that it throws. */
@NullMarked
package dev.baton;

import org.jspecify.annotations.NullMarked;
