/** What Baton's own modules share. It is not API, and may change in any release. */
@NullMarked
package dev.baton.internal;

import org.jspecify.annotations.NullMarked;
