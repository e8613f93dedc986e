/** The {@code baton} command and its page. It uses only Baton's public API. */
@NullMarked
package dev.baton.cli;

import org.jspecify.annotations.NullMarked;
