/** Keeps transactions, and what JPA and MyBatis have cached, in step with locks. */
@NullMarked
package dev.baton.spring.data;

import org.jspecify.annotations.NullMarked;
