package dev.baton.engine;

import dev.baton.observe.BatonListener;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Tells the listeners. A Baton that has none has no Events either. */
public final class Events {
  private final List<BatonListener> listeners;
  private final Threads threads;
  private final AtomicBoolean warned = new AtomicBoolean();

  public Events(List<BatonListener> listeners, Threads threads) {
    this.listeners = listeners;
    this.threads = threads;
  }

  /** Only for a caller's own thread, or a callback thread. Never throws. */
  public void tell(Consumer<BatonListener> event) {
    for (BatonListener listener : listeners) {
      try {
        event.accept(listener);
      } catch (Throwable e) {
        warn(e);
      }
    }
  }

  private void warn(Throwable thrown) {
    try {
      // One that throws at every call must not flood the log.
      Level level = warned.getAndSet(true) ? Level.DEBUG : Level.WARNING;
      Threads.LOG.log(level, "A listener threw", thrown);
    } catch (Throwable e) {
      Threads.report(e);
    }
  }

  /** For any thread. */
  public void post(Consumer<BatonListener> event) {
    threads.callback(() -> tell(event));
  }
}
