/** What the annotations do. Not API. */
@NullMarked
package dev.baton.spring.advice;

import org.jspecify.annotations.NullMarked;
