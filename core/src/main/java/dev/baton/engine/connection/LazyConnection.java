package dev.baton.engine.connection;

import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection beside the pipelines, dialled on demand by one thread at a time. Any may close it.
 */
public final class LazyConnection<C> implements AutoCloseable {
  public interface Dial<C> {
    C open() throws IOException;
  }

  private final Consumer<C> closer;
  private volatile @Nullable C connection;
  private volatile boolean closed;

  public LazyConnection(Consumer<C> closer) {
    this.closer = closer;
  }

  public C get(Dial<C> dial) throws IOException {
    C open = connection;
    if (open == null) {
      open = dial.open();
      connection = open;
    }
    if (closed) {
      disconnect();
      throw new IOException("Baton has closed the connection");
    }
    return open;
  }

  /** The next use dials afresh. */
  public void disconnect() {
    C open = connection;
    connection = null;
    if (open != null) {
      closer.accept(open);
    }
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
  }
}
