package dev.baton.stacks;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Transient;
import java.util.ArrayList;
import java.util.List;

/** It has no version, so only the lock keeps its stock right. */
@Entity
public class Item {
  @Id Long id;

  @ManyToOne(fetch = FetchType.LAZY)
  Shelf shelf;

  int stock;
  String name;
  @ElementCollection List<Note> notes = new ArrayList<>();

  @Embeddable
  static class Note {
    String text;
  }

  @Transient boolean available;

  @PostLoad
  void derive() {
    available = stock > 0;
  }

  public Long getId() {
    return id;
  }

  boolean takeOne() {
    return stock > 0 && stock-- > 0;
  }
}
