package dev.baton.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The checks on what users pass in. */
public final class Inputs {
  public static final int MAX_NAME_BYTES = 1024;

  /** As good as for ever, and far from overflowing when added to a clock. */
  public static final Duration FOREVER = Duration.ofDays(36_500);

  private Inputs() {}

  /** Returns the UTF-8 of a name. Different names give different bytes. */
  public static byte[] name(String what, @Nullable String name) {
    if (requireNonNull(name, () -> what + " must not be null").isEmpty()) {
      throw new IllegalArgumentException(what + " must not be empty");
    }
    byte[] bytes = utf8(what, name);
    if (bytes.length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          what + " must be at most 1024 bytes (1 KiB) of UTF-8, but was " + bytes.length);
    }
    return bytes;
  }

  /** A letter for a kind of thing, and then its checked name. So kinds never share a name. */
  public static byte[] prefixed(char kind, String what, String name) {
    byte[] bytes = name(what, name);
    return ByteBuffer.allocate(1 + bytes.length).put((byte) kind).put(bytes).array();
  }

  public static byte[] utf8(String what, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // Encoding turns half a surrogate pair into "?", which would make two texts one.
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException(
          what + " is not valid Unicode: it has an unpaired surrogate");
    }
    return bytes;
  }

  public static long within(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          what + " must be from " + least + " to " + most + ", but was " + value);
    }
    return value;
  }

  public static int idCount(int count) {
    return (int) within("count", count, 0, 1_000_000);
  }

  /** Returns a length of time in nanoseconds. */
  public static long nanos(String what, @Nullable Duration time) {
    if (requireNonNull(time, () -> what + " must not be null").isNegative()) {
      throw new IllegalArgumentException(
          what + " must not be negative, but was " + Messages.duration(time));
    }
    return (time.compareTo(FOREVER) < 0 ? time : FOREVER).toNanos();
  }
}
