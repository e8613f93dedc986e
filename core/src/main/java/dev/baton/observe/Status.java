package dev.baton.observe;

import dev.baton.BatonException;
import org.jspecify.annotations.Nullable;

/** How a Baton stands with Redis. {@code cause} is there exactly when it is unavailable. */
public record Status(State state, @Nullable BatonException cause) {
  public enum State {
    CONNECTED,
    /** Redis answers, but grants nothing for about one lease. */
    RECOVERING,
    UNAVAILABLE
  }
}
