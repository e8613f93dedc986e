package dev.baton.lettuce;

import io.lettuce.core.api.StatefulConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Closes each connection once, and all before their client. Lettuce warns of anything else. */
final class Sockets {
  private final Set<StatefulConnection<?, ?>> open = new HashSet<>();
  private CompletableFuture<Void> allClosed = CompletableFuture.completedFuture(null);

  synchronized void add(StatefulConnection<?, ?> connection) {
    open.add(connection);
  }

  synchronized void close(StatefulConnection<?, ?> connection) {
    if (open.remove(connection)) {
      allClosed = CompletableFuture.allOf(allClosed, connection.closeAsync());
    }
  }

  void closeAll() {
    CompletableFuture<Void> closing;
    synchronized (this) {
      List.copyOf(open).forEach(this::close);
      closing = allClosed;
    }
    try {
      Outcomes.await(closing, Duration.ofMillis(200));
    } catch (IOException stillClosing) {
      // The event loop finishes the job.
    }
  }
}
