package dev.baton.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * Every hold that has yet to end. The list runs through the holds and allocates nothing, so it is
 * whole even when an error has left all other records half changed.
 */
final class OpenHolds {
  @Nullable Hold newest;

  void add(Hold hold) {
    hold.older = newest;
    if (newest != null) {
      newest.newer = hold;
    }
    newest = hold;
  }

  void remove(Hold hold) {
    if (hold.newer != null) {
      hold.newer.older = hold.older;
    } else if (newest == hold) {
      newest = hold.older;
    }
    if (hold.older != null) {
      hold.older.newer = hold.newer;
    }
    hold.older = null;
    hold.newer = null;
  }
}
