package dev.baton.engine.lane;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection beside the lanes, dialled on demand by one thread at a time. Any may close it. */
final class SideLine<C> implements AutoCloseable {
  interface Dial<C> {
    C open() throws IOException;
  }

  private final Consumer<C> closer;
  private volatile @Nullable C connection;
  private volatile boolean closed;

  SideLine(Consumer<C> closer) {
    this.closer = closer;
  }

  C get(Dial<C> dial) throws IOException {
    C open = connection;
    if (open == null) {
      open = dial.open();
      connection = open;
    }
    if (closed) {
      hangUp();
      throw new IOException("Baton has closed the connection");
    }
    return open;
  }

  /** The next use dials afresh. */
  void hangUp() {
    C open = connection;
    connection = null;
    if (open != null) {
      closer.accept(open);
    }
  }

  @Override
  public void close() {
    closed = true;
    hangUp();
  }
}
