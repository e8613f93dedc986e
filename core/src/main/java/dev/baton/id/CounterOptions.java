package dev.baton.id;

import dev.baton.internal.Inputs;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * How a counter reserves its numbers. Immutable: {@code CounterOptions.defaults().blockSize(1)}.
 */
public final class CounterOptions {
  private static final CounterOptions DEFAULTS = new CounterOptions(OptionalInt.empty());

  private final OptionalInt blockSize;

  private CounterOptions(OptionalInt blockSize) {
    this.blockSize = blockSize;
  }

  /** Blocks follow demand, and the next is fetched ahead. */
  public static CounterOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Returns options with blocks of one size, each fetched when it is needed. With 1, every call
   * asks Redis, and IDs rise across processes.
   */
  public CounterOptions blockSize(int size) {
    return new CounterOptions(OptionalInt.of((int) Inputs.within("blockSize", size, 1, 1 << 30)));
  }

  public OptionalInt blockSize() {
    return blockSize;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CounterOptions that && values().equals(that.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }

  private List<?> values() {
    return List.of(blockSize);
  }
}
