package dev.baton.engine.id;

import dev.baton.id.IdGenerator;
import dev.baton.internal.Inputs;
import java.util.stream.LongStream;

/**
 * A counter that rises across processes. Each call has a request of its own: a number fetched for
 * an earlier call might be lower than one that another process has returned since.
 */
record StrictCounter(CounterBlocks source) implements IdGenerator {
  @Override
  public long nextId() {
    return source.takeAll(1);
  }

  @Override
  public long[] nextIds(int count) {
    long first = Inputs.idCount(count) == 0 ? 0 : source.takeAll(count);
    return LongStream.range(0, count).map(offset -> first + offset).toArray();
  }
}
