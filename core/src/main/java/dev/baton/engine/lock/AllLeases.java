package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.LeaseLostException;
import dev.baton.engine.Futures;
import dev.baton.engine.PoolFuture;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import dev.baton.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** A lease for each of the sorted names. It is lost as soon as one of them is. */
record AllLeases(Threads threads, List<String> names, List<Lease> leases) implements Lease {
  /** Each release ends by itself before this. It is for a clock or a stage that has failed. */
  private static final long LIMIT_NANOS = Timing.PATIENCE_NANOS * 6 / 5;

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
    // One for all, so it is called once, and none of the locks passes on before it is done.
    LossListener shared = LossListener.of(listener, threads);
    leases.forEach(lease -> lease.onLost(shared));
  }

  @Override
  public void close() {
    CompletableFuture<Void> released = release();
    try {
      if (Futures.endsBy(released, System.nanoTime() + LIMIT_NANOS)) {
        released.join();
      }
    } catch (CompletionException e) {
      throw e.getCause() instanceof LeaseLostException lost ? lost : e;
    }
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    CompletableFuture<Void> released = release();
    if (released.isDone()) {
      return released;
    }
    PoolFuture<Void> done = threads.callbackFuture();
    Runnable finish = () -> done.finish(() -> released.getNow(null));
    Future<?> timer = threads.after(LIMIT_NANOS, finish);
    var unused =
        released.whenComplete(
            (nothing, failure) -> {
              finish.run();
              timer.cancel(false);
            });
    return done;
  }

  /** See {@link Leases#release}. */
  CompletableFuture<Void> release() {
    try {
      return CompletableFuture.allOf(
          leases.stream().map(Leases::release).toArray(CompletableFuture<?>[]::new));
    } catch (Throwable e) {
      Leases.discard(leases);
      throw e;
    }
  }

  @Override
  public String toString() {
    return leases.toString();
  }
}
