package dev.baton.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Options of every kind are immutable values, and can gain a setting without breaking a caller. */
public abstract class Options {
  protected Options() {}

  /** Every setting. */
  protected abstract List<?> values();

  @Override
  @SuppressWarnings("EqualsGetClass") // Every subclass is final.
  public final boolean equals(@Nullable Object other) {
    return other != null
        && other.getClass() == getClass()
        && values().equals(((Options) other).values());
  }

  @Override
  public final int hashCode() {
    return values().hashCode();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + values();
  }
}
