package dev.baton.stacks;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.List;

/** It is in the second-level cache, of which each instance would have its own. */
@Entity
@Cacheable
public class Shelf {
  @Id Long id;
  String label;
  @Version long version;

  @OneToMany(mappedBy = "shelf")
  @OrderBy("id")
  List<Item> items = new ArrayList<>();

  List<Item> items() {
    return items;
  }
}
