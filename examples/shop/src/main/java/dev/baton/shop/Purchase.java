package dev.baton.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "orders")
class Purchase {
  @Id String number = "";
  String sku = "";
  long buyer;

  protected Purchase() {}

  Purchase(String number, String sku, long buyer) {
    this.number = number;
    this.sku = sku;
    this.buyer = buyer;
  }
}
