package dev.baton.lettuce;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects a reply of any shape. Each of Lettuce's own outputs expects one shape. */
final class AnyReply extends CommandOutput<byte[], byte[], @Nullable Object> {
  private record Unfinished(List<@Nullable Object> items, int size) {}

  private final Deque<Unfinished> arrays = new ArrayDeque<>(0);

  AnyReply() {
    super(ByteArrayCodec.INSTANCE, null);
  }

  @Override
  public void set(@Nullable ByteBuffer bytes) {
    add(bytes == null ? null : codec.decodeValue(bytes));
  }

  @Override
  public void set(long integer) {
    add(integer);
  }

  @Override
  public void multi(int size) {
    List<@Nullable Object> items = new ArrayList<>();
    add(size < 0 ? null : items);
    if (size > 0) {
      arrays.push(new Unfinished(items, size));
    }
  }

  private void add(@Nullable Object value) {
    Unfinished array = arrays.peek();
    if (array == null) {
      output = value;
      return;
    }
    array.items.add(value);
    if (array.items.size() == array.size) {
      arrays.pop();
    }
  }
}
