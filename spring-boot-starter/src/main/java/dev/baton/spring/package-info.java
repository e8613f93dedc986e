/** What an application uses: the annotations, and what they throw. */
@NullMarked
package dev.baton.spring;

import org.jspecify.annotations.NullMarked;
