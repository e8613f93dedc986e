package dev.baton.engine.table;

import org.jspecify.annotations.Nullable;

/**
 * What has to happen outside a table's monitor because of what happened inside it. Only adding
 * allocates, so a full heap loses no effect that was added.
 */
final class Effects {
  static final class Effect {
    final Runnable action;
    @Nullable Effect next;

    private Effect(Runnable action) {
      this.action = action;
    }
  }

  private @Nullable Effect first;
  private @Nullable Effect last;

  void add(Runnable action) {
    add(new Effect(action));
  }

  void add(Effect effect) {
    effect.next = null;
    if (last == null) {
      first = effect;
    } else {
      last.next = effect;
    }
    last = effect;
  }

  /** Empties the queue, and returns the first of what it had. */
  @Nullable Effect takeAll() {
    Effect taken = first;
    first = null;
    last = null;
    return taken;
  }

  void moveTo(Effects other) {
    for (Effect effect = takeAll(), next; effect != null; effect = next) {
      next = effect.next;
      other.add(effect);
    }
  }
}
