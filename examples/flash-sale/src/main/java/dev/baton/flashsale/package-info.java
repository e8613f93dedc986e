/** A flash sale from two JVMs. {@code Seller} has the lock; the rest stages the sale. */
@NullMarked
package dev.baton.flashsale;

import org.jspecify.annotations.NullMarked;
