/** A shop that stays correct however many instances run. Start with {@code Checkout}. */
@NullMarked
package dev.baton.shop;

import org.jspecify.annotations.NullMarked;
