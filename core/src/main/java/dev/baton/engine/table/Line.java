package dev.baton.engine.table;

import org.jspecify.annotations.Nullable;

/**
 * The callers of this process that stand behind one place in Redis, in arrival order. Unless their
 * demand shares a turn, that is one caller.
 */
final class Line {
  @Nullable Place place;
  @Nullable Hold holder;
  @Nullable Hold first;
  private @Nullable Hold last;
  int waiting;

  void add(Hold hold) {
    hold.line = this;
    hold.ahead = last;
    if (last == null) {
      first = hold;
    } else {
      last.behind = hold;
    }
    last = hold;
    waiting++;
  }

  void remove(Hold hold) {
    if (hold.ahead == null) {
      first = hold.behind;
    } else {
      hold.ahead.behind = hold.behind;
    }
    if (hold.behind == null) {
      last = hold.ahead;
    } else {
      hold.behind.ahead = hold.ahead;
    }
    hold.ahead = null;
    hold.behind = null;
    waiting--;
  }
}
