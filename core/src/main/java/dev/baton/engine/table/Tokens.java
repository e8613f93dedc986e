package dev.baton.engine.table;

import dev.baton.engine.store.StoreShard;

/** A token is the stamp of its grant, followed by a count of hand-overs. */
public final class Tokens {
  private Tokens() {}

  public static long firstOf(long stamp) {
    return stamp * StoreShard.TOKENS_PER_GRANT;
  }

  public static long stampOf(long token) {
    return token / StoreShard.TOKENS_PER_GRANT;
  }
}
