/** Stages a sale: Redis, a database, two instances of the shop and a crowd. */
@NullMarked
package dev.baton.shop.demo;

import org.jspecify.annotations.NullMarked;
