package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** A lease for each of the sorted names. It is lost as soon as one of them is. */
record AllLeases(List<String> names, List<Lease> leases) implements Lease {
  @Override
  public long token() {
    if (leases.size() != 1) {
      throw new IllegalStateException(
          "this lease has " + leases.size() + " locks: use token(name)");
    }
    return leases.get(0).token();
  }

  @Override
  public long token(String name) {
    int at = Collections.binarySearch(names, requireNonNull(name, "name must not be null"));
    if (at < 0) {
      throw new IllegalArgumentException("this lease has no lock " + Words.quoted(name));
    }
    return leases.get(at).token();
  }

  @Override
  public boolean isHeld() {
    for (int i = 0; i < leases.size(); i++) {
      if (!leases.get(i).isHeld()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void ensureHeld() {
    leases.forEach(Lease::ensureHeld);
  }

  @Override
  public void onLost(Consumer<LossReason> listener) {
    requireNonNull(listener, "listener must not be null");
    AtomicBoolean first = new AtomicBoolean(true);
    CompletableFuture<Boolean> told = new CompletableFuture<>();
    for (Lease lease : leases) {
      lease.onLost(
          reason -> {
            if (!first.getAndSet(false)) {
              told.join(); // None of the locks should pass on before the listener is done.
              return;
            }
            try {
              listener.accept(reason);
            } finally {
              told.complete(true);
            }
          });
    }
  }

  @Override
  public void close() {
    try {
      closeAsync().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof LeaseLostException lost ? lost : e;
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    try {
      return CompletableFuture.allOf(
          leases.stream().map(Lease::closeAsync).toArray(CompletableFuture<?>[]::new));
    } catch (Throwable e) {
      Leases.discard(leases);
      throw e;
    }
  }

  /** Closes leases that no caller has seen, so that their loss is no news. */
  CompletableFuture<Void> giveBack() {
    return closeAsync().exceptionally(lost -> null);
  }
}
