package dev.baton.engine.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * What Redis cannot see of a shared turn, as its process reports it.
 *
 * @param hidden callers who wait, beyond the one that a place in the queue stands for
 * @param token of the caller who holds the lock now, or 0
 * @param ageMicros of that hold
 */
public record Crowd(int hidden, long token, long ageMicros) {
  /** In bytes, without the name. */
  static final int SIZE = 22;

  void write(byte[] name, ByteBuffer out) {
    out.putShort((short) name.length).put(name).putInt(hidden).putLong(token).putLong(ageMicros);
  }

  /** By the name of the lock. */
  public static Map<String, Crowd> readAll(ByteBuffer in) {
    Map<String, Crowd> crowds = new HashMap<>();
    while (in.hasRemaining()) {
      byte[] name = new byte[in.getShort()];
      in.get(name);
      crowds.put(new String(name, UTF_8), new Crowd(in.getInt(), in.getLong(), in.getLong()));
    }
    return crowds;
  }
}
