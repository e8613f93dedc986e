package dev.baton.spring.data;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import reactor.core.scheduler.Schedulers;

/**
 * Lets the concurrent calls inside one transaction, or inside one hold, have a lock one after
 * another. They share its lease, so Redis cannot keep them apart.
 */
final class NameQueues {
  private final Map<String, CompletableFuture<?>> lastByName = new HashMap<>();

  /** Returns a future for when all who came before have ended. */
  synchronized CompletableFuture<?> join(String name, CompletableFuture<?> ended) {
    CompletableFuture<?> before =
        lastByName.getOrDefault(name, CompletableFuture.completedFuture(true));
    // On another thread if it had to wait, so that a long queue is no deep stack.
    CompletableFuture<?> turn =
        before.isDone() ? before : before.thenRunAsync(() -> {}, Schedulers.parallel()::schedule);
    CompletableFuture<?> last = CompletableFuture.allOf(turn, ended);
    lastByName.put(name, last);
    var unused = last.thenRun(() -> leave(name, last));
    return turn;
  }

  private synchronized void leave(String name, CompletableFuture<?> last) {
    lastByName.remove(name, last);
  }
}
