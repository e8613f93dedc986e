package dev.baton.chaos;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A file in memory. Other processes see a write at once, and it outlives a killed writer. */
final class SharedFile {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** The file is sparse, so only what is written takes room. */
  private static final int BYTES = 1 << 30;

  private final ByteBuffer memory;

  SharedFile(Path path) {
    try (FileChannel file =
        FileChannel.open(
            path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      memory = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException("could not map " + path, e);
    }
  }

  long get(int offset) {
    return (long) LONGS.getVolatile(memory, offset);
  }

  void set(int offset, long value) {
    LONGS.setVolatile(memory, offset, value);
  }

  boolean compareAndSet(int offset, long expected, long value) {
    return LONGS.compareAndSet(memory, offset, expected, value);
  }

  long getAndAdd(int offset, long amount) {
    return (long) LONGS.getAndAdd(memory, offset, amount);
  }

  String text(int offset, int length) {
    byte[] bytes = new byte[length];
    memory.get(offset, bytes);
    return new String(bytes, US_ASCII);
  }

  void setText(int offset, String text) {
    memory.put(offset, text.getBytes(US_ASCII));
  }
}
