package dev.baton.engine.runtime;

import org.jspecify.annotations.Nullable;

/** A list that runs through its elements, so that no change allocates or can fail half-way. */
public class LinkedNodes<T extends LinkedNodes.Node> {
  /** An element. It is in one list at most, so adding it to another moves it. */
  public static class Node {
    private @Nullable LinkedNodes<?> list;
    private @Nullable Node previous;
    private @Nullable Node next;
  }

  private @Nullable Node first;
  private @Nullable Node last;
  private int size;

  @SuppressWarnings("unchecked")
  public final @Nullable T first() {
    return (T) first;
  }

  @SuppressWarnings("unchecked")
  public final @Nullable T after(Node node) {
    return (T) node.next;
  }

  public final int size() {
    return size;
  }

  public final boolean contains(Node node) {
    return node.list == this;
  }

  /** Adds the element before {@code successor}, or last if that is null. */
  public final void add(T element, @Nullable Node successor) {
    Node node = element;
    if (node.list != null) {
      node.list.remove(node);
    }
    link(successor == null ? last : successor.previous, node);
    link(node, successor);
    node.list = this;
    size++;
  }

  /** Does nothing if the element is not in this list. */
  public final void remove(Node node) {
    if (contains(node)) {
      link(node.previous, node.next);
      node.list = null;
      node.previous = null;
      node.next = null;
      size--;
    }
  }

  private void link(@Nullable Node before, @Nullable Node after) {
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
  }
}
