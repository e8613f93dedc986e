package dev.baton.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;

/** How many of one product are left. */
@Entity
class Stock {
  @Id String sku = "";
  int items;

  /** Stops the write of an instance that froze past its lease, just before its commit. */
  @Version long version;

  /** Returns false if none is left. */
  boolean takeOne() {
    if (items == 0) {
      return false;
    }
    items--;
    return true;
  }
}
