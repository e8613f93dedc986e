package dev.baton.engine.table;

import dev.baton.engine.Inputs;

/** A field of the table is a letter for its kind, then a name. So kinds never share a name. */
public final class Fields {
  private Fields() {}

  /** Checks the name, which messages call {@code what}. */
  public static byte[] of(char kind, String what, String name) {
    byte[] bytes = Inputs.name(what, name);
    byte[] field = new byte[bytes.length + 1];
    field[0] = (byte) kind;
    System.arraycopy(bytes, 0, field, 1, bytes.length);
    return field;
  }
}
